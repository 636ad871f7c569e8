#pragma once

/// A directory's tags as they are stored. libtiff drops or reinterprets many that a copy must pass on.

#include <tiff.h>

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace faltung::io::tiff {

/// How a file stores its numbers.
struct Encoding {
  bool big_endian = false;
  bool big = false;  ///< BigTIFF.

  [[nodiscard]] std::size_t word() const { return big ? 8 : 4; }
  [[nodiscard]] std::string bytes_of(std::uint64_t value, std::size_t width) const;
  [[nodiscard]] std::uint64_t value_of(std::string_view bytes) const;
};

struct Tags;

struct Tag {
  Tag(int data_type = TIFF_UNDEFINED, std::string values = {});

  int type;
  std::string bytes;           ///< Little-endian.
  std::vector<Tags> children;  ///< The directories that it points to, in place of bytes.

  [[nodiscard]] std::size_t count() const;
  /// The bytes in the other order if `encoding` is big-endian.
  [[nodiscard]] std::string bytes_in(Encoding encoding) const;
};

struct Tags {
  std::map<std::uint16_t, Tag> entries = {};
  /// tifffile and Micro-Manager give ImageDescription twice, so it is no entry.
  std::vector<std::string> descriptions = {};

  [[nodiscard]] bool has(std::uint16_t tag) const { return entries.contains(tag); }
  /// Each is empty where the tag is absent or of another kind.
  [[nodiscard]] std::vector<std::uint64_t> integers(std::uint16_t tag) const;
  [[nodiscard]] std::vector<double> reals(std::uint16_t tag) const;
  [[nodiscard]] std::string text(std::uint16_t tag) const;
  /// The first value.
  [[nodiscard]] std::uint64_t integer(std::uint16_t tag, std::uint64_t otherwise) const;

  void set_integers(std::uint16_t tag, TIFFDataType type, const std::vector<std::uint64_t>& values);
  void set_short(std::uint16_t tag, std::uint64_t value) { set_integers(tag, TIFF_SHORT, {value}); }
  void set_long(std::uint16_t tag, std::uint64_t value) { set_integers(tag, TIFF_LONG, {value}); }
  void set_doubles(std::uint16_t tag, const std::vector<double>& values);
  /// The nearest fraction to a value that is not negative.
  void set_rational(std::uint16_t tag, double value);
  void set_text(std::uint16_t tag, const std::string& text) { entries[tag] = {TIFF_ASCII, text + '\0'}; }
  void erase(std::initializer_list<std::uint16_t> tags);
};

/// Those of the directory at `position`, or only the `wanted` ones. Exif and GPS directories come with them,
/// but SubIFDs stay positions.
[[nodiscard]] Tags read_tags(const InputFile& file, Encoding encoding, std::uint64_t position,
                             std::initializer_list<std::uint16_t> wanted = {});

}  // namespace faltung::io::tiff
