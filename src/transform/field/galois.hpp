#pragma once

// Pairs a + b i, with i^2 = -1, modulo 2^31 - 1 or 2^61 - 1, for the tables of every Galois transform.

#include <bit>
#include <vector>

#include "core/arithmetic.hpp"
#include "transform/field/modular.hpp"

namespace faltung::field {

struct Gaussian {
  std::uint64_t real = 0;
  std::uint64_t imaginary = 0;

  bool operator==(const Gaussian&) const = default;
};

/// Tables take millions of products, so they do not divide.
class GaloisField {
 public:
  using Number = Gaussian;

  explicit GaloisField(std::uint64_t prime) : ring{prime}, bits_(static_cast<int>(std::bit_width(prime))) {
    // 2 + i and 4 + i are not squares, so this power has the order 2^q and the norm 1. So do its odd powers.
    const Gaussian first = power({bits_ == 31 ? 2U : 4U, 1}, prime - 1);
    const std::uint64_t part = std::uint64_t{1} << (bits_ - 1) / 2;
    for (generator_ = first; root(3) != Gaussian{part, part};) generator_ = mul(generator_, power(first, 2));
  }

  [[nodiscard]] std::uint64_t mul(std::uint64_t a, std::uint64_t b) const {
    return bits_ == 31 ? mersenne_residue<31>(Uint128{a} * b) : mersenne_residue<61>(Uint128{a} * b);
  }
  [[nodiscard]] Gaussian mul(const Gaussian& a, const Gaussian& b) const {
    return {ring.subtract(mul(a.real, b.real), mul(a.imaginary, b.imaginary)),
            ring.add(mul(a.real, b.imaginary), mul(a.imaginary, b.real))};
  }
  [[nodiscard]] Gaussian power(Gaussian base, std::uint64_t exponent) const {
    return power_in(*this, Gaussian{1, 0}, base, exponent);
  }

  /// The root of order 2^bits modulo 2^q - 1, for up to q bits. Its inverse is its conjugate. It is the
  /// square of the next one, and that of order 8 is 2^((q - 1) / 2) (1 + i).
  [[nodiscard]] Gaussian root(int bits) const { return power(generator_, power_of_two(bits_ - bits)); }

  /// The weight 2^(numerator / length) as the bits to rotate by, since two has the order q.
  [[nodiscard]] std::int64_t weight(std::int64_t numerator, std::int64_t length) const {
    const Ring exponents{static_cast<std::uint64_t>(bits_)};
    return static_cast<std::int64_t>(exponents.mul(floor_mod(numerator, bits_), exponents.inverse(length)));
  }

  Ring ring;  ///< Of the parts.

 private:
  int bits_;
  Gaussian generator_;
};

/// Powers of a root in bit-reversed order, as the nodes of a tree transform take them. Entry 2^k is the root
/// of order 2^(first_bits + k), and any other is the product of those for its bits.
template <class Field>
[[nodiscard]] auto tree_roots(const Field& field, int first_bits, std::int64_t count) {
  std::vector<typename Field::Number> roots(count, {1, 0});
  for (std::int64_t first = 1; first < count; first *= 2) {
    const auto step = field.root(first_bits++);
    for (std::int64_t j = first; j < 2 * first && j < count; ++j)
      roots[j] = field.mul(roots[j - first], step);
  }
  return roots;
}

}  // namespace faltung::field
