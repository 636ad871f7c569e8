#pragma once

// The conversion of one element, which defines what the vector code must give.

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "faltung/element_type.hpp"

namespace faltung {

/// IEEE binary16.
struct Half {
  std::uint16_t bits;
};

/// A `bool` in a caller's memory, where any byte but 0 is true.
struct Flag {
  std::uint8_t byte;
};

template <class T>
constexpr bool is_complex_number =
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

inline float from_half(Half half) {
  const std::uint32_t magnitude = half.bits & 0x7fffU;
  // Shifted into a float's fields, the number is too small by the difference of the two biases.
  const float value = magnitude < 0x7c00U ? std::bit_cast<float>(magnitude << 13U) * 0x1p112F
                                          : std::bit_cast<float>(magnitude << 13U | 0x7f800000U);
  return half.bits == magnitude ? value : -value;
}

/// Rounds once, half to even.
inline Half to_half(double value) {
  const unsigned sign = std::signbit(value) ? 0x8000U : 0U;
  if (std::isnan(value)) return {static_cast<std::uint16_t>(sign | 0x7e00U)};
  const double magnitude = std::min(std::abs(value), 0x1p16);
  // Adding 2^(exponent + 42) leaves the rounded significand in the low bits, from where a carry runs on into
  // the exponent and in the end to infinity.
  const std::uint64_t exponent = std::bit_cast<std::uint64_t>(std::max(magnitude, 0x1p-14)) >> 52U;
  const auto significand =
      std::bit_cast<std::uint64_t>(magnitude + std::bit_cast<double>((exponent + 42) << 52U));
  return {static_cast<std::uint16_t>(sign | (((exponent - (1023 - 14)) << 10U) + (significand & 0xfffU)))};
}

template <class To, class From>
To saturated(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_integral_v<From>) {
    if (std::cmp_less(value, Limits::min())) return Limits::min();
    return std::cmp_greater(value, Limits::max()) ? Limits::max() : static_cast<To>(value);
  } else {
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(std::rint(value));
  }
}

/// A bool counts as the integer type that holds 0 and 1.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<From, Flag>) {
    return converted<To>(static_cast<std::uint8_t>(value.byte != 0));
  } else if constexpr (std::is_same_v<From, Half>) {
    return converted<To>(from_half(value));
  } else if constexpr (is_complex_number<To> && !is_complex_number<From>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (std::is_same_v<To, Flag>) {
    return Flag{static_cast<double>(value) > 0.5};
  } else if constexpr (std::is_same_v<To, Half>) {
    return to_half(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<To>) {
    return saturated<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// Calls `visit` with a value of the type that stands for `type`.
template <class Visit>
auto with_element(ElementType type, Visit visit) {
  switch (type) {
    case ElementType::boolean:
      return visit(Flag{});
    case ElementType::int8:
      return visit(std::int8_t{});
    case ElementType::uint8:
      return visit(std::uint8_t{});
    case ElementType::int16:
      return visit(std::int16_t{});
    case ElementType::uint16:
      return visit(std::uint16_t{});
    case ElementType::int32:
      return visit(std::int32_t{});
    case ElementType::uint32:
      return visit(std::uint32_t{});
    case ElementType::int64:
      return visit(std::int64_t{});
    case ElementType::uint64:
      return visit(std::uint64_t{});
    case ElementType::float16:
      return visit(Half{});
    case ElementType::float32:
      return visit(float{});
    case ElementType::float64:
      return visit(double{});
    case ElementType::complex64:
      return visit(std::complex<float>{});
    case ElementType::complex128:
      break;
  }
  return visit(std::complex<double>{});
}

}  // namespace faltung
