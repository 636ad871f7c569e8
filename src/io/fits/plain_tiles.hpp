#pragma once

/// The tiles that astropy writes and CFITSIO does not read: 64-bit integers under gzip, and NOCOMPRESS. Each
/// holds the bytes of its pixels, as an image does.

#include "io/fits/cfitsio.hpp"

namespace faltung::io::fits {

class PlainTiles {
 public:
  /// Whether the current image has such tiles. Refuses those that neither reader knows.
  [[nodiscard]] static bool are_in(const Cursor& cursor);

  /// The cursor must stay on this image.
  PlainTiles(const Cursor& cursor, Shape shape, ElementType type);

  void read(const Shape& start, const View& destination);

 private:
  void load(std::int64_t row, std::int64_t pixels);

  fitsfile* file_;
  Shape shape_;
  Shape tile_shape_;
  ElementType type_;
  std::int64_t loaded_row_ = 0;
  std::vector<std::byte> tile_;
};

}  // namespace faltung::io::fits
