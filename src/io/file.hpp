#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace faltung::io {

/// No deflate stream grows more than this when it is unpacked.
inline constexpr std::int64_t best_deflate_ratio = 1032;

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

/// A regular file, read at any position.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::FILE* stream() const { return stream_.get(); }

  /// Refuses a file that ends before `offset + bytes`.
  void require(std::uint64_t offset, std::uint64_t bytes) const;

  void read(std::int64_t offset, std::int64_t bytes, void* destination) const;
  [[nodiscard]] std::string read_text(std::int64_t offset, std::int64_t bytes) const;
  [[nodiscard]] std::uint64_t read_unsigned(std::int64_t offset, int bytes, bool big_endian) const;

 private:
  std::unique_ptr<std::FILE, CloseStream> stream_;
  std::int64_t size_ = 0;
};

/// A file written from start to end.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  [[nodiscard]] std::FILE* stream() const { return stream_.get(); }
  void write(const void* source, std::size_t bytes);
  void close();

  /// Reports `errno`.
  [[noreturn]] static void fail_to_write();

 private:
  std::unique_ptr<std::FILE, CloseStream> stream_;
};

}  // namespace faltung::io
