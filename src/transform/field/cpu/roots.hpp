#pragma once

// The roots w[j] of rows.hpp. w[2^k] has order 2^(k + 2), and any other is the product of those for its bits.

#include <array>
#include <cstdint>
#include <vector>

#include "transform/field/cpu/factor.hpp"
#include "transform/field/cpu/rows.hpp"
#include "transform/field/galois.hpp"

namespace faltung::field {

struct PrimeRoots {
  PrimeRoots(std::uint64_t modulus, const LineShape& shape);

  [[nodiscard]] Node top(std::int64_t row) const {
    return {row, shape.is_negacyclic ? 1 : 0, row * shape.row_length, shape.row_length};
  }
  [[nodiscard]] std::uint64_t gain() const;
  [[nodiscard]] std::int64_t bytes() const { return 2 * std::ssize(forward) * std::int64_t{sizeof(Factor)}; }

  /// The factor whose value times 2^32 has this residue. It takes no division.
  [[nodiscard]] Factor from_montgomery(std::uint32_t residue) const {
    const std::uint32_t quotient = residue * negated_inverse;
    return {static_cast<std::uint32_t>((std::uint64_t{quotient} * prime + residue) >> 32), quotient};
  }

  LineShape shape;
  std::uint32_t prime;
  std::uint32_t negated_inverse;  ///< Of the prime, modulo 2^32.
  std::vector<Factor> forward;
  std::vector<Factor> inverse;
  std::array<std::uint32_t, 9> of_row{};  ///< u 2^32.
};

/// Modulo v^(n/2) - i, a real polynomial modulo v^n + 1 is its lower half plus i times its upper half. That
/// is node 2, so a row is its real parts and then its imaginary parts as it stands, and it needs no
/// real-FFT split.
struct GaloisRoots {
  GaloisRoots(std::uint64_t modulus, const LineShape& shape);

  [[nodiscard]] Node top(std::int64_t row) const {
    return {row, 2, row * shape.row_length, shape.row_length / 2};
  }
  [[nodiscard]] std::uint64_t gain() const { return shape.leaves() / 2; }
  [[nodiscard]] std::int64_t bytes() const { return std::ssize(forward) * std::int64_t{sizeof(Gaussian)}; }

  /// What x^leaf is in a leaf.
  [[nodiscard]] Gaussian of_leaf(std::int64_t row, std::int64_t index) const;

  LineShape shape;
  GaloisField field;
  std::vector<Gaussian> forward;  ///< Their inverses are their conjugates.
  std::array<std::uint64_t, 9> of_row{};
};

}  // namespace faltung::field
