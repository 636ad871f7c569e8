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

  /// `start` and `destination` have three axes: rows, columns and samples.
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
  void decode_rows(const Grid& grid, const Shape& start, std::int64_t rows, std::byte* destination);

  TiffFile& file_;
  std::deque<Block> recent_;  ///< Boxes with halos overlap, and need the last blocks again.
  std::int64_t recent_bytes_ = 0;
  std::int64_t next_row_ = -1;  ///< Where the codec stands in a large strip.
};

}  // namespace faltung::io::tiff
