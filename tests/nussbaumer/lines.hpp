#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "core/arithmetic.hpp"
#include "transform/field/modular.hpp"

namespace faltung::test {

using Residues = std::vector<std::uint32_t>;

/// The least, a composite, a prime without roots of unity, and the greatest.
constexpr std::array<std::uint64_t, 4> odd_moduli{3, 999'999'999, 1'000'000'007, field::mersenne_31};

inline Residues random_residues(std::int64_t count, std::uint64_t modulus, unsigned seed) {
  std::mt19937 engine(seed);
  Residues residues(count);
  for (std::uint32_t& residue : residues) residue = static_cast<std::uint32_t>(engine() % modulus);
  return residues;
}

/// Compares lines of 2^bits terms with sums by definition: all terms of short lines, and a sample of long
/// ones.
inline testing::AssertionResult are_products(const Residues& actual, const Residues& a, const Residues& b,
                                             int bits, bool is_cyclic, std::uint64_t modulus) {
  const field::Ring ring{modulus};
  const std::int64_t length = power_of_two(bits);
  const std::int64_t samples = std::max<std::int64_t>(power_of_two(20 - std::min(bits, 20)), 16);
  const std::int64_t step = std::ssize(a) / samples | 1;
  for (std::int64_t index = std::ssize(a) - 1; index >= 0; index -= step) {
    const std::int64_t term = index % length;
    const std::int64_t first = index - term;
    std::array<field::Uint128, 2> sums{};  // Of the products that keep their signs, and of the others.
    for (std::int64_t j = 0; j < length; ++j)
      sums[j > term && !is_cyclic] += field::Uint128{a[first + j]} * b[first + ((term - j) & (length - 1))];
    const std::uint64_t expected = ring.subtract(sums[0] % modulus, sums[1] % modulus);
    if (actual[index] != expected) {
      return testing::AssertionFailure() << "term " << index << " of lines of " << length << " modulo "
                                         << modulus << " is " << actual[index] << ", not " << expected;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace faltung::test
