#pragma once

// The prime-factor step. With x^leaf = u v, leaf J of a line goes with u^(J mod odd) v^(J mod leaves), so it
// already lies in its column. A DFT down each column, in the order of the powers of u, then leaves rows that
// are convolved apart, with no twiddles between.

#include <algorithm>
#include <array>
#include <cstdint>

#include "transform/field/cpu/factor.hpp"
#include "transform/field/cpu/rows.hpp"
#include "transform/field/winograd.hpp"

namespace faltung::field {

struct Columns {
  static constexpr std::int64_t widest_strip = 256;

  Columns(std::uint64_t prime, const LineShape& shape, Direction direction);

  [[nodiscard]] std::int64_t width() const { return std::min(widest_strip, shape.row_length); }
  [[nodiscard]] std::int64_t strips() const { return shape.row_length / width(); }

  /// In place, on values below twice the prime.
  void transform(void* line, std::int64_t strip) const;

  std::uint64_t prime;
  LineShape shape;
  Direction direction;
  WinogradFactors long_factors{};
  std::array<Factor, 10> word_factors{};
};

}  // namespace faltung::field
