#pragma once

#include <bit>
#include <cstdint>

namespace faltung {

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return ceil_div(value, step) * step;
}

/// The remainder that lies in [0, divisor), for negative values too.
constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t divisor) {
  return (value % divisor + divisor) % divisor;
}

/// The least n with 2^n >= value, for a positive value.
constexpr int ceil_log2(std::int64_t value) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value - 1)));
}

constexpr std::int64_t power_of_two(std::int64_t exponent) { return std::int64_t{1} << exponent; }

}  // namespace faltung
