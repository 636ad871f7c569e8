#pragma once

// The N words of a residue are `odd` planes of rows. Word j lies in plane j mod odd, at place
// j mod (N / odd), so no twiddles come between the planes and the rest (Good-Thomas). Words 2 n and 2 n + 1
// are one complex point.
//
// A residue is stored by tiles of a few columns of points. Their transform is that of real data, so half its
// rows mirror the others: the spectrum keeps one of each pair, and has a complex point for each word of it.

#include <cstdint>
#include <vector>

#include "ops/mersenne/square/capacity.hpp"
#include "plan/candidate.hpp"

namespace faltung::mersenne::gpu {

struct Split {
  std::int64_t odd = 1;
  int height_bits = 3;  ///< Of the rows in a plane.
  int row_bits = 6;     ///< Of the words in a row.
  int piece_bits = 6;   ///< Of the part of a row that one group takes.
  int column_bits = 0;  ///< Of the columns in a tile.

  /// From a recipe's "length", "row", "piece" and "columns".
  [[nodiscard]] static Split of(const Parameters& parameters);

  [[nodiscard]] std::int64_t length() const { return odd << (height_bits + row_bits); }
  [[nodiscard]] std::int64_t tile_points() const { return odd << (height_bits + column_bits); }
  [[nodiscard]] std::int64_t tiles() const { return length() / 2 / tile_points(); }
  /// The last levels down a column, which fill no stage of three. They come after the real-FFT split.
  [[nodiscard]] int edge_bits() const { return height_bits % 3; }
  /// Of one plane's half spectrum. It has all rows of the two blocks that the split leaves as their own
  /// mirrors.
  [[nodiscard]] std::int64_t half_rows() const {
    return (std::int64_t{1} << height_bits) / 2 + (1 << edge_bits());
  }
  [[nodiscard]] std::int64_t spectrum_points() const { return odd * half_rows() << row_bits; }

  /// The levels in each stage: down a column, from a row to its pieces, and along a piece.
  [[nodiscard]] std::vector<int> column_stages() const;
  [[nodiscard]] std::vector<int> cutting_stages() const;
  [[nodiscard]] std::vector<int> piece_stages() const;

  /// The word in that plane and at that place.
  [[nodiscard]] std::int64_t word_at(std::int64_t plane, std::int64_t place) const;
  /// Where a residue stores the point.
  [[nodiscard]] std::int64_t stored_point(std::int64_t point) const;
};

[[nodiscard]] constexpr bool has_narrow(Field field) { return field != Field::m61; }
constexpr std::int64_t wide_point_bytes = 2 * sizeof(std::uint64_t);
constexpr std::int64_t narrow_point_bytes = 2 * sizeof(std::uint32_t);
[[nodiscard]] constexpr std::int64_t point_bytes(Field field) {
  return wide_point_bytes + (has_narrow(field) ? narrow_point_bytes : 0);
}

/// Two words of up to 40 bits, and a carry.
constexpr std::int64_t stored_point_bytes = 2 * 40 / 8 + sizeof(std::int64_t);

}  // namespace faltung::mersenne::gpu
