#include "ops/mersenne/square/modulus.hpp"

#include <gtest/gtest.h>

namespace faltung::mersenne {
namespace {

TEST(MersenneModulus, AgreesWithDivision) {
  gmp_randclass random(gmp_randinit_default);
  for (const std::int64_t exponent : {2, 3, 61, 64, 127, 521}) {
    const Modulus modulus(exponent);
    for (int trial = 0; trial < 50; ++trial) {
      const mpz_class large = random.get_z_bits(3 * exponent) * (trial == 0 ? modulus.value() : 1);
      mpz_class residue = large;
      modulus.reduce(residue);
      ASSERT_EQ(cmp(residue, large % modulus.value()), 0);
      ASSERT_EQ(cmp(modulus.rotated(residue, trial), (residue << trial) % modulus.value()), 0);
      ASSERT_EQ(cmp(modulus.rotated(modulus.rotated(residue, trial), -trial), residue), 0);
      ASSERT_EQ(cmp(from_bytes(modulus.to_bytes(residue)), residue), 0);
      ASSERT_EQ(modulus.shift_after(1, trial), (std::int64_t{1} << trial) % exponent);
    }
  }
}

}  // namespace
}  // namespace faltung::mersenne
