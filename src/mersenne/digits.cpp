#include "mersenne/digits.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung::mersenne {

static_assert(GMP_NUMB_BITS == 64);

std::vector<std::int64_t> balanced_digits(const mpz_class& value, std::int64_t exponent,
                                          std::int64_t length) {
  std::vector<std::int64_t> digits(length);
  std::int64_t carry = 0;
  for (std::int64_t word = 0, start = 0; word < length; ++word) {
    const std::int64_t width = ceil_div(exponent * (word + 1), length) - start;
    const mp_limb_t low = mpz_getlimbn(value.get_mpz_t(), start / 64) >> start % 64;
    const mp_limb_t high = mpz_getlimbn(value.get_mpz_t(), start / 64 + 1) << 1 << (63 - start % 64);
    const std::int64_t digit = (static_cast<std::int64_t>(low | high) & (power_of_two(width) - 1)) + carry;
    carry = digit >= power_of_two(width - 1) ? 1 : 0;
    digits[word] = digit - (carry << width);
    start += width;
  }
  digits[0] += carry;
  return digits;
}

mpz_class residue_of_digits(std::span<const std::int64_t> digits, std::int64_t exponent) {
  mpz_class value;
  const std::int64_t size = exponent / 64 + 2;
  mp_limb_t* const limbs = mpz_limbs_write(value.get_mpz_t(), size);
  std::fill_n(limbs, size, 0);
  std::int64_t carry = 0;
  for (std::int64_t word = 0, start = 0; word < std::ssize(digits); ++word) {
    const std::int64_t width = ceil_div(exponent * (word + 1), std::ssize(digits)) - start;
    carry += digits[word];
    const auto bits = static_cast<mp_limb_t>(carry & (power_of_two(width) - 1));
    limbs[start / 64] |= bits << start % 64;
    limbs[start / 64 + 1] |= bits >> 1 >> (63 - start % 64);
    carry >>= width;
    start += width;
  }
  mpz_limbs_finish(value.get_mpz_t(), size);
  value += carry;
  value %= (mpz_class(1) << exponent) - 1;
  if (value < 0) value += (mpz_class(1) << exponent) - 1;
  return value;
}

}  // namespace faltung::mersenne
