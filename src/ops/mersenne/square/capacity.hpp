#pragma once

#include <cstdint>
#include <vector>

namespace faltung::mersenne {

constexpr std::int64_t largest_exponent = 2'000'000'000;
constexpr std::int64_t largest_length = std::int64_t{1} << 27;

/// Where a transform's sums are kept.
enum class Field { m61, m31_m61, float64_m31 };

enum class Safety {
  guaranteed,   ///< No operand overflows a sum.
  statistical,  ///< Operands that look random do not. It needs a check that catches every error.
};

/// The most bits a word may have on average, if digits are balanced to within 1%. It is never above 40, and
/// 0 where the field cannot give that safety.
[[nodiscard]] double most_bits_per_word(Field field, Safety safety, std::int64_t length);

/// The lengths 1, 3, 7 and 9 times a power of two within the bounds, in rising order.
[[nodiscard]] std::vector<std::int64_t> transform_lengths(std::int64_t least, std::int64_t most);

}  // namespace faltung::mersenne
