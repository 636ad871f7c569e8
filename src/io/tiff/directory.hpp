#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace faltung::io::tiff {

/// The tags of one page, on their way into a little-endian TIFF or BigTIFF file.
class Directory {
 public:
  explicit Directory(bool big) : big_(big) {}

  void set(std::uint16_t tag, const std::vector<std::uint16_t>& values);
  void set(std::uint16_t tag, const std::vector<double>& values);
  void set(std::uint16_t tag, float ratio);
  void set(std::uint16_t tag, const std::string& text);
  void set_long(std::uint16_t tag, std::int64_t value);
  /// As wide as the file's positions.
  void set_positions(std::uint16_t tag, const std::vector<std::int64_t>& values);

  /// The directory and then its longer values, to be stored at `position`. Any next directory follows at
  /// once.
  [[nodiscard]] std::string bytes(std::int64_t position, bool is_last) const;

  [[nodiscard]] static std::string file_header(bool big, std::int64_t first_directory);
  static constexpr std::int64_t file_header_bytes = 16;

 private:
  struct Entry {
    int type;
    std::size_t count;
    std::string bytes;
  };

  bool big_;
  std::map<std::uint16_t, Entry> entries_;
};

}  // namespace faltung::io::tiff
