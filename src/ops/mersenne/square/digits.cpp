#include "ops/mersenne/square/digits.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/mersenne/square/modulus.hpp"

namespace faltung::mersenne {

static_assert(GMP_NUMB_BITS == 64);

namespace {

/// Calls `visit(word, start, width)` for each word in turn, without a division for each.
template <class Visit>
void for_each_word(std::int64_t exponent, std::int64_t length, const Visit& visit) {
  const std::int64_t short_bits = exponent / length;
  const std::int64_t long_count = exponent % length;
  for (std::int64_t word = 0, start = 0, fraction = 0; word < length; ++word) {
    const std::int64_t spare_bit = fraction < long_count ? 1 : 0;
    visit(word, start, short_bits + spare_bit);
    start += short_bits + spare_bit;
    fraction += spare_bit * length - long_count;
  }
}

}  // namespace

std::vector<std::int64_t> balanced_digits(const mpz_class& value, std::int64_t exponent,
                                          std::int64_t length) {
  std::vector<std::int64_t> digits(length);
  std::int64_t carry = 0;
  for_each_word(exponent, length, [&](std::int64_t word, std::int64_t start, std::int64_t width) {
    const mp_limb_t low = mpz_getlimbn(value.get_mpz_t(), start / 64) >> start % 64;
    const mp_limb_t high = mpz_getlimbn(value.get_mpz_t(), start / 64 + 1) << 1 << (63 - start % 64);
    const std::int64_t digit = (static_cast<std::int64_t>(low | high) & (power_of_two(width) - 1)) + carry;
    carry = digit >= power_of_two(width - 1) ? 1 : 0;
    digits[word] = digit - (carry << width);
  });
  digits[0] += carry;
  return digits;
}

mpz_class residue_of_digits(std::span<const std::int64_t> digits, std::int64_t exponent) {
  mpz_class value;
  const std::int64_t size = exponent / 64 + 2;
  mp_limb_t* const limbs = mpz_limbs_write(value.get_mpz_t(), size);
  std::fill_n(limbs, size, 0);
  std::int64_t carry = 0;
  for_each_word(exponent, std::ssize(digits), [&](std::int64_t word, std::int64_t start, std::int64_t width) {
    carry += digits[word];
    const auto bits = static_cast<mp_limb_t>(carry & (power_of_two(width) - 1));
    limbs[start / 64] |= bits << start % 64;
    limbs[start / 64 + 1] |= bits >> 1 >> (63 - start % 64);
    carry >>= width;
  });
  mpz_limbs_finish(value.get_mpz_t(), size);
  value += carry;
  if (value < 0) mpz_mod(value.get_mpz_t(), value.get_mpz_t(), Modulus(exponent).value().get_mpz_t());
  Modulus(exponent).reduce(value);
  return value;
}

}  // namespace faltung::mersenne
