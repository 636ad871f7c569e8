#include "cpu/every_target.hpp"
#include "lines.hpp"
#include "transform/field/nussbaumer/cpu_convolver.hpp"

namespace faltung::test {
namespace {

using namespace field::nussbaumer;

testing::AssertionResult multiplies(const Residues& a, const Residues& b, int bits, std::uint64_t modulus) {
  const std::int64_t ring = power_of_two(bits);
  const std::int64_t terms = std::ssize(a);
  const Scratch<std::uint32_t> operands(2 * terms);
  const Scratch<std::uint32_t> scratch(scratch_words(ring));
  std::ranges::copy(b, std::ranges::copy(a, operands.data()).out);
  multiply({operands.data(), ring, terms / ring, ring}, {operands.data() + terms, ring, terms / ring, ring},
           0, OddModulus(modulus), scratch.data());
  return are_products({operands.data(), operands.data() + terms}, a, b, bits, false, modulus);
}

using CpuNussbaumer = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(CpuNussbaumer);

TEST_P(CpuNussbaumer, NegacyclicProductsOfEveryLength) {
  for (int bits = 4; bits <= 13; ++bits) {
    const std::uint64_t modulus = odd_moduli.at(bits % odd_moduli.size());
    const std::int64_t terms = widest_vector << bits;
    EXPECT_TRUE(
        multiplies(random_residues(terms, modulus, 1), random_residues(terms, modulus, 2), bits, modulus));
  }
}

TEST_P(CpuNussbaumer, ResiduesOfTheGreatestMagnitudeDoNotOverflow) {
  constexpr std::uint32_t modulus = field::mersenne_31;
  for (const int bits : {4, 6}) {
    const Residues a(widest_vector << bits, modulus / 2);
    for (const std::uint32_t value : {modulus / 2, modulus / 2 + 1, modulus - 1, modulus})
      EXPECT_TRUE(multiplies(a, Residues(a.size(), value), bits, modulus));
  }
}

TEST_P(CpuNussbaumer, CyclicLinesKeepAnOperandForEachModulus) {
  for (const int bits : {least_cyclic_bits, 10, 13, 14}) {
    const auto line = [&](std::size_t channel, unsigned seed) {
      return random_residues(power_of_two(bits), odd_moduli.at(channel), seed);
    };
    CpuConvolver convolver(bits, odd_moduli);
    for (std::size_t channel = 0; channel < odd_moduli.size(); ++channel)
      convolver.hold(channel, line(channel, 2).data());
    for (std::size_t channel = 0; channel < odd_moduli.size(); ++channel) {
      Residues sums = line(channel, 1);
      convolver.convolve(channel, sums.data());
      EXPECT_TRUE(are_products(sums, line(channel, 1), line(channel, 2), bits, true, odd_moduli.at(channel)));
    }
  }
}

}  // namespace
}  // namespace faltung::test
