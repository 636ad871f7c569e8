#pragma once

// Plain modular arithmetic, for planning and for tables.

#include <cstdint>

namespace faltung::field {

__extension__ using Uint128 = unsigned __int128;

constexpr std::uint64_t mersenne_31 = (std::uint64_t{1} << 31) - 1;
constexpr std::uint64_t mersenne_61 = (std::uint64_t{1} << 61) - 1;

[[nodiscard]] constexpr bool is_mersenne(std::uint64_t prime) {
  return prime == mersenne_31 || prime == mersenne_61;
}

/// The residue modulo 2^Bits - 1 of a value below that number's square.
template <int Bits>
[[nodiscard]] constexpr std::uint64_t mersenne_residue(Uint128 value) {
  constexpr std::uint64_t modulus = (std::uint64_t{1} << Bits) - 1;
  const std::uint64_t sum =
      (static_cast<std::uint64_t>(value) & modulus) + static_cast<std::uint64_t>(value >> Bits);
  return sum >= modulus ? sum - modulus : sum;
}

/// `factor` times base^exponent.
template <class Field, class Number>
[[nodiscard]] Number power_in(const Field& field, Number factor, Number base, std::uint64_t exponent) {
  for (; exponent != 0; exponent /= 2, base = field.mul(base, base)) {
    if (exponent % 2 == 1) factor = field.mul(factor, base);
  }
  return factor;
}

/// The integers modulo any number from 2 up. Operands are below it.
struct Ring {
  std::uint64_t modulus = 2;

  [[nodiscard]] constexpr std::uint64_t add(std::uint64_t a, std::uint64_t b) const {
    return a >= modulus - b ? a - (modulus - b) : a + b;
  }
  [[nodiscard]] constexpr std::uint64_t subtract(std::uint64_t a, std::uint64_t b) const {
    return a >= b ? a - b : a + (modulus - b);
  }
  /// Of any two values.
  [[nodiscard]] constexpr std::uint64_t mul(std::uint64_t a, std::uint64_t b) const {
    return static_cast<std::uint64_t>(Uint128{a} * b % modulus);
  }
  [[nodiscard]] std::uint64_t power(std::uint64_t base, std::uint64_t exponent) const {
    return power_in(*this, std::uint64_t{1}, base, exponent);
  }
  /// Of any value that is coprime to the modulus.
  [[nodiscard]] std::uint64_t inverse(std::uint64_t value) const;
  /// For a prime modulus: a root of unity of exactly this order, whose prime factors are at most 7.
  [[nodiscard]] std::uint64_t root_of_unity(std::uint64_t order) const;
};

/// For values below 2^32.
[[nodiscard]] bool is_prime(std::uint64_t value);

}  // namespace faltung::field
