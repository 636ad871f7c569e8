#pragma once

// Nussbaumer's convolution. Modulo z^r + 1, z is a root of unity of order 2 r, and multiplying by a power of
// it rotates a polynomial and changes signs. So up to 2 r such polynomials have a transform that only adds.
//
// - A negacyclic line of m r terms is dealt out to m polynomials, with z = x^m, and m of zeros follow.
// - A cyclic line is cut into blocks of r / 2 terms, and each is padded to one polynomial.
//
// Either way, the products of the transformed polynomials are negacyclic convolutions of r terms. The inverse
// transform divides by a power of two, so any odd modulus will do.
//
// Transforms go from natural to bit-reversed order. At every level, block k takes the root z^e, where e is k
// with its log2 r bits reversed.

#include <cstdint>

#include "core/arithmetic.hpp"
#include "transform/field/modular.hpp"

namespace faltung::field::nussbaumer {

/// The polynomials that a line of 2^bits terms becomes. They have twice as many terms in all.
struct Split {
  constexpr explicit Split(int bits) : ring_bits((bits + 1) / 2), count_bits(bits / 2 + 1) {}

  [[nodiscard]] constexpr std::int64_t ring() const { return power_of_two(ring_bits); }
  [[nodiscard]] constexpr std::int64_t count() const { return power_of_two(count_bits); }
  [[nodiscard]] constexpr std::int64_t terms() const { return ring() * count(); }

  int ring_bits;
  int count_bits;
};

/// Of a cyclic line. Its blocks then fill the widest vectors.
constexpr int least_cyclic_bits = 9;

/// From 3 up to 2^31 - 1. Kernels take it as their Field.
struct OddModulus {
  explicit OddModulus(std::uint64_t modulus)
      : value(static_cast<std::uint32_t>(modulus)),
        inverse(static_cast<std::uint32_t>(Ring{std::uint64_t{1} << 32}.inverse(modulus))) {}

  /// The residue of 2^exponent, for negative exponents too.
  [[nodiscard]] std::uint32_t two_to_the(int exponent) const {
    const Ring ring{value};
    return static_cast<std::uint32_t>(exponent < 0 ? ring.power(value / 2 + 1, -exponent)
                                                   : ring.power(2, exponent));
  }

  std::uint32_t value;
  std::uint32_t inverse;  ///< Modulo 2^32, for Montgomery's reduction.
};

}  // namespace faltung::field::nussbaumer
