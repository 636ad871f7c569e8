#pragma once

#include <cstdint>
#include <vector>

#include "ops/exact/problem.hpp"

namespace faltung::exact {

/// The cyclic convolutions that Nussbaumer's method makes of a problem.
struct NussbaumerLines {
  explicit NussbaumerLines(const Problem& problem);

  [[nodiscard]] std::int64_t length() const { return std::int64_t{1} << bits; }
  [[nodiscard]] std::int64_t line_bytes() const { return length() * std::int64_t{sizeof(std::uint32_t)}; }
  [[nodiscard]] std::int64_t count() const { return std::ssize(moduli); }

  int bits;
  /// The problem's own if that is odd and below 2^31, and else as few primes as determine the sums.
  std::vector<std::uint64_t> moduli;
};

}  // namespace faltung::exact
