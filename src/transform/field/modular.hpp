#pragma once

// Plain modular arithmetic, for planning and for tables.

#include <cstdint>

namespace faltung::field {

__extension__ using Uint128 = unsigned __int128;

constexpr std::uint64_t mersenne_31 = (std::uint64_t{1} << 31) - 1;
constexpr std::uint64_t mersenne_61 = (std::uint64_t{1} << 61) - 1;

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
  [[nodiscard]] std::uint64_t power(std::uint64_t base, std::uint64_t exponent) const;
  /// Of any value that is coprime to the modulus.
  [[nodiscard]] std::uint64_t inverse(std::uint64_t value) const;
  /// For a prime modulus: a root of unity of exactly this order, whose prime factors are at most 7.
  [[nodiscard]] std::uint64_t root_of_unity(std::uint64_t order) const;
};

/// For values below 2^32.
[[nodiscard]] bool is_prime(std::uint64_t value);

/// a + b i, with i^2 = -1, modulo a Mersenne prime.
struct Gaussian {
  std::uint64_t real = 0;
  std::uint64_t imaginary = 0;

  bool operator==(const Gaussian&) const = default;
};

[[nodiscard]] Gaussian mul(const Ring& ring, const Gaussian& a, const Gaussian& b);
[[nodiscard]] Gaussian power(const Ring& ring, Gaussian base, std::uint64_t exponent);

/// The root of order 2^bits modulo 2^q - 1, for q of 31 or 61 and up to q bits. Its inverse is its conjugate.
/// It is the square of the next one, and that of order 8 is 2^((q - 1) / 2) (1 + i).
[[nodiscard]] Gaussian galois_root(const Ring& ring, int bits);

}  // namespace faltung::field
