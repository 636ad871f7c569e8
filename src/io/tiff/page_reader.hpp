#pragma once

#include <deque>

#include "io/tiff/tiff_file.hpp"

namespace faltung::io::tiff {

/// Reads boxes of pages block by block. A block is a tile, a strip, or a band of rows of a large strip.
class PageReader {
 public:
  explicit PageReader(TiffFile& file) : file_(file) {}

  /// Refuses a page that cannot be decoded, or that claims more pixels than its bytes can hold.
  void validate(const Page& page);

  /// `start` and `destination` have four axes: layers, rows, columns and samples.
  void read(const Page& page, const Shape& start, const View& destination);

 private:
  struct Grid;
  struct Block {
    std::uint64_t page;
    Shape start;
    Array pixels;
  };

  [[nodiscard]] Grid select(const Page& page);
  [[nodiscard]] const Block& block_at(const Page& page, const Grid& grid, const Shape& start);
  void decode(const Grid& grid, const Shape& start, std::int64_t rows, std::byte* destination);
  /// Where a strip or tile is stored, and its bytes.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> extent_of(const Grid& grid,
                                                                  std::uint64_t index) const;
  void decode_volume(const Grid& grid, const Shape& start, std::int64_t bytes, std::byte* destination);
  void decode_rows(const Grid& grid, const Shape& start, std::int64_t rows, std::byte* destination);

  TiffFile& file_;
  /// Those of a volume in strips, of which libtiff knows only the first layer's.
  std::vector<std::uint64_t> strip_offsets_;
  std::vector<std::uint64_t> strip_bytes_;
  std::uint64_t volume_ = 0;  ///< The page that they belong to.
  std::deque<Block> recent_;  ///< Boxes with halos overlap, and need the last blocks again.
  std::int64_t recent_bytes_ = 0;
  std::int64_t next_row_ = -1;  ///< Where the codec stands in a large strip.
};

}  // namespace faltung::io::tiff
