#pragma once

/// A PNG file is a signature and chunks. Each is a length, a name, its data and a checksum.

#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"

namespace faltung::io::png {

inline constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";
inline constexpr std::int64_t chunk_overhead = 12;

struct Chunk {
  std::string name;
  std::int64_t offset;
  std::int64_t length;  ///< Of its data.

  [[nodiscard]] bool is_critical() const { return name[0] < 'a'; }
  /// Whether it stays true whatever becomes of the pixels.
  [[nodiscard]] bool is_safe_to_copy() const { return name[3] >= 'a'; }
};

/// The first is IHDR, and IEND is left out. Refuses a file that lacks its end.
[[nodiscard]] std::vector<Chunk> list_chunks(const InputFile& file);

/// Tests the checksum.
[[nodiscard]] std::string data_of(const InputFile& file, const Chunk& chunk);

[[nodiscard]] std::string chunk_bytes(std::string_view name, std::string_view data);

void copy_bytes(const InputFile& source, std::int64_t offset, std::int64_t bytes, OutputFile& destination);

/// Numbers are big-endian.
[[nodiscard]] std::uint32_t number_at(std::string_view bytes, std::size_t offset, std::size_t width = 4);
[[nodiscard]] std::string number_bytes(std::int64_t number, std::size_t width = 4);

}  // namespace faltung::io::png
