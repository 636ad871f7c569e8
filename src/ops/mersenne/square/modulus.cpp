#include "ops/mersenne/square/modulus.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/arithmetic.hpp"

namespace faltung::mersenne {

// Limbs are copied as they lie in memory.
static_assert(std::endian::native == std::endian::little && GMP_NUMB_BITS == 64);

mpz_class Modulus::value() const { return (mpz_class(1) << exponent_) - 1; }

void Modulus::reduce(mpz_class& value) const {
  const auto bits = static_cast<mp_bitcnt_t>(exponent_);
  while (mpz_sizeinbase(value.get_mpz_t(), 2) > bits) {
    const mpz_class high = value >> bits;
    mpz_tdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), bits);
    value += high;
  }
  if (mpz_scan0(value.get_mpz_t(), 0) == bits) value = 0;
}

mpz_class Modulus::rotated(mpz_class residue, std::int64_t bits) const {
  residue <<= floor_mod(bits, exponent_);
  reduce(residue);
  return residue;
}

std::uint64_t Modulus::unshifted_res64(const mpz_class& residue, std::int64_t shift) const {
  std::uint64_t bits = 0;
  for (std::int64_t bit = 0; bit < std::min<std::int64_t>(64, exponent_); ++bit)
    bits |= static_cast<std::uint64_t>(mpz_tstbit(residue.get_mpz_t(), (shift + bit) % exponent_)) << bit;
  return bits;
}

std::int64_t Modulus::shift_after(std::int64_t shift, std::int64_t squarings) const {
  for (std::int64_t factor = 2; squarings > 0; squarings /= 2, factor = factor * factor % exponent_) {
    if (squarings % 2 == 1) shift = shift * factor % exponent_;
  }
  return shift;
}

std::string Modulus::to_bytes(const mpz_class& residue) const {
  std::string text(bytes(), '\0');
  const std::size_t used = std::min(text.size(), sizeof(mp_limb_t) * mpz_size(residue.get_mpz_t()));
  std::memcpy(text.data(), mpz_limbs_read(residue.get_mpz_t()), used);
  return text;
}

mpz_class from_bytes(std::string_view bytes) {
  mpz_class value;
  if (bytes.empty()) return value;
  const std::int64_t count = ceil_div(std::ssize(bytes), sizeof(mp_limb_t));
  mp_limb_t* limbs = mpz_limbs_write(value.get_mpz_t(), count);
  limbs[count - 1] = 0;
  std::memcpy(limbs, bytes.data(), bytes.size());
  mpz_limbs_finish(value.get_mpz_t(), count);
  return value;
}

}  // namespace faltung::mersenne
