#pragma once

// The form in which each field's kernels take constants.

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "transform/field/galois.hpp"
#include "transform/field/winograd.hpp"

namespace faltung::mersenne::gpu {

/// Pairs modulo 2^Bits - 1.
template <int Bits>
struct MersenneField : field::GaloisField {
  using Part = std::conditional_t<Bits == 31, std::uint32_t, std::uint64_t>;

  MersenneField() : GaloisField(power_of_two(Bits) - 1) {}

  /// Doubled for 31 bits. For 61, split at bit 30 with a half to a word.
  static Part as_factor(std::uint64_t value) {
    return static_cast<Part>(Bits == 31 ? 2 * value : (value >> 30 << 32) | value % (1U << 30));
  }

  [[nodiscard]] auto odd_factors(std::int64_t points) const { return winograd_factors(ring, points); }

  /// The exponent of a power of two.
  [[nodiscard]] std::uint32_t as_weight(std::int64_t numerator, std::int64_t length) const {
    return static_cast<std::uint32_t>(weight(numerator, length));
  }
};

/// Complex numbers, with spare bits so that each constant is rounded once.
struct ComplexField {
  struct Number {
    long double real = 0;
    long double imaginary = 0;
  };
  using Part = double;

  struct Reals {
    static long double add(long double a, long double b) { return a + b; }
    static long double subtract(long double a, long double b) { return a - b; }
    static long double mul(long double a, long double b) { return a * b; }
    static long double inverse(long double a) { return 1 / a; }
  };
  static constexpr Reals ring{};
  static constexpr long double turn = 2 * std::numbers::pi_v<long double>;

  static Number root(int order_bits) {
    const long double angle = std::ldexp(turn, -order_bits);
    return {std::cos(angle), std::sin(angle)};
  }

  static Number mul(const Number& a, const Number& b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }

  static Part as_factor(long double value) { return static_cast<double>(value); }

  /// The kernel supplies the sines' factor i.
  static auto odd_factors(std::int64_t points) {
    return field::winograd_factors_from(ring, points, [&](std::int64_t power, bool is_sine) {
      const long double angle = turn * static_cast<long double>(power) / static_cast<long double>(points);
      return is_sine ? std::sin(angle) : std::cos(angle);
    });
  }

  /// With its inverse.
  static std::array<Part, 2> as_weight(std::int64_t numerator, std::int64_t length) {
    const long double bits = static_cast<long double>(numerator) / static_cast<long double>(length);
    return {static_cast<double>(std::exp2(bits)), static_cast<double>(std::exp2(-bits))};
  }
};

}  // namespace faltung::mersenne::gpu
