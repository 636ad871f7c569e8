#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "io/file.hpp"

namespace faltung::io {

inline constexpr std::string_view gzip_signature = "\x1f\x8b";

/// A reader takes a zlib stream for gzip and the reverse.
enum class Compression { gzip, zlib, bzip2 };

/// Unpacks a file from `offset` on. Streams that follow each other count as one.
class Decompressor {
 public:
  class Engine;

  /// `file` must outlive this.
  Decompressor(const InputFile& file, std::int64_t offset, Compression compression);
  ~Decompressor();

  /// Gives fewer bytes only at the end, whose checksum has then been tested.
  [[nodiscard]] std::int64_t read(void* destination, std::int64_t bytes);
  [[nodiscard]] std::int64_t skip(std::int64_t bytes);

 private:
  bool start_next_stream();

  const InputFile& file_;
  std::int64_t offset_;
  Compression compression_;
  std::unique_ptr<Engine> engine_;  ///< None between streams.
  std::vector<char> buffer_;
  std::string_view input_;
};

/// Packs into one gzip or zlib stream.
class Compressor {
 public:
  /// `file` must outlive this.
  Compressor(OutputFile& file, Compression compression);
  ~Compressor();

  void write(const void* source, std::size_t bytes);

  /// Returns the stream's length.
  std::int64_t finish();

 private:
  struct State;

  void drain(int flush);

  OutputFile& file_;
  std::unique_ptr<State> state_;
};

}  // namespace faltung::io
