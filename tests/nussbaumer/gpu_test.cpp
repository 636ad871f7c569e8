#include "lines.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"
#include "transform/field/nussbaumer/gpu_steps.hpp"

namespace faltung::test {
namespace {

using namespace field::nussbaumer;

class GpuNussbaumer : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] static const Accelerator& device() { return as_accelerator(find_device(GetParam())); }

  [[nodiscard]] static Residues downloaded(const Buffer& buffer) {
    Residues residues(buffer.bytes / sizeof(std::uint32_t));
    device().download(buffer.address, residues.data(), buffer.bytes, {});
    device().synchronize({});
    return residues;
  }

  static void expect_negacyclic(const Residues& a, const Residues& b, int bits, std::uint64_t modulus) {
    const Buffer left = device().make_buffer(a);
    const Buffer right = device().make_buffer(b);
    GpuSteps steps(bits, std::ssize(a), 0, device());
    steps.multiply(left.address, right.address, OddModulus(modulus), {});
    EXPECT_TRUE(are_products(downloaded(left), a, b, bits, false, modulus));
  }

  static void expect_negacyclic(int bits, std::int64_t lines, std::uint64_t modulus) {
    expect_negacyclic(random_residues(lines << bits, modulus, 1), random_residues(lines << bits, modulus, 2),
                      bits, modulus);
  }

  static void expect_cyclic(int bits, std::uint64_t modulus) {
    const Batch line{.bits = bits, .is_cyclic = true};
    const Residues a = random_residues(line.terms(), modulus, 1);
    const Residues b = random_residues(line.terms(), modulus, 2);
    const std::array lines{device().make_buffer(a), device().make_buffer(b)};
    const std::array spectra{device().allocate(2 * lines[0].bytes), device().allocate(2 * lines[0].bytes)};
    const OddModulus odd(modulus);
    GpuSteps steps(Split(bits).ring_bits, 2 * line.terms(), 2 * line.terms(), device());
    for (const int operand : {0, 1})
      steps.forward(line, lines.at(operand).address, spectra.at(operand), odd, {});
    steps.multiply(spectra[0].address, spectra[1].address, odd, {});
    steps.inverse(line, spectra[0], lines[0].address, odd, {});
    EXPECT_TRUE(are_products(downloaded(lines[0]), a, b, bits, true, modulus));
  }
};

using GpuNussbaumerSanitized = GpuNussbaumer;

std::string name_of(const testing::TestParamInfo<std::string>& info) { return as_test_name(info.param); }

INSTANTIATE_TEST_SUITE_P(, GpuNussbaumer, testing::ValuesIn(accelerators_under_test()), name_of);
INSTANTIATE_TEST_SUITE_P(, GpuNussbaumerSanitized, testing::ValuesIn(accelerators_under_test()), name_of);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(GpuNussbaumer);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(GpuNussbaumerSanitized);

TEST_P(GpuNussbaumer, NegacyclicProductsOfEveryLength) {
  for (int bits = 3; bits <= 15; ++bits) expect_negacyclic(bits, 3, odd_moduli.at(bits % odd_moduli.size()));
}

TEST_P(GpuNussbaumer, ResiduesOfTheGreatestMagnitudeDoNotOverflow) {
  constexpr std::uint32_t modulus = field::mersenne_31;
  for (const std::uint32_t value : {modulus / 2, modulus / 2 + 1, modulus - 1})
    expect_negacyclic(Residues(64, modulus / 2), Residues(64, value), 6, modulus);
}

TEST_P(GpuNussbaumer, ManyLinesGoInWaves) { expect_negacyclic(7, power_of_two(14) + 3, 1'000'000'007); }

TEST_P(GpuNussbaumer, CyclicLinesOfEveryLength) {
  for (int bits = least_cyclic_bits; bits <= 16; ++bits)
    expect_cyclic(bits, odd_moduli.at(bits % odd_moduli.size()));
}

TEST_P(GpuNussbaumerSanitized, Negacyclic) { expect_negacyclic(7, 3, 999'999'999); }

TEST_P(GpuNussbaumerSanitized, Cyclic) { expect_cyclic(least_cyclic_bits, field::mersenne_31); }

}  // namespace
}  // namespace faltung::test
