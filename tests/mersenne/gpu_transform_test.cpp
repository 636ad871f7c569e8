// The parts of the GPU's transform that the planner takes only on some devices or at great lengths.

#include <gtest/gtest.h>

#include "ops/mersenne/square/gpu/programs.hpp"
#include "ops/mersenne/square/methods.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::mersenne {
namespace {

class GpuTransform : public testing::TestWithParam<std::string> {
 protected:
  static const Device& device() { return find_device(GetParam()); }

  static Candidate recipe(const char* method, std::int64_t length, std::int64_t row, bool relays = false) {
    return {method,
            {{"length", length}, {"row", row}, {"piece", 64}, {"columns", 2}, {"relay", relays ? 1 : 0}}};
  }

  static mpz_class random_residue(std::int64_t exponent) {
    gmp_randclass bits(gmp_randinit_default);
    return bits.get_z_bits(exponent);
  }

  static void expect_right_squares(const Candidate& candidate, const Problem& problem) {
    const mpz_class modulus = (mpz_class(1) << problem.exponent) - 1;
    mpz_class expected = random_residue(problem.exponent);
    const auto engine = planner.build(candidate, problem, device());
    engine->set(0, expected);
    engine->square_minus_two(0, 5, 0);
    for (int step = 0; step < 5; ++step) expected = (expected * expected - 2) % modulus;
    EXPECT_TRUE(engine->get(0) == expected);
    EXPECT_FALSE(engine->take_alarm());
  }
};

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(GpuTransform);
INSTANTIATE_TEST_SUITE_P(, GpuTransform, testing::ValuesIn(test::accelerators_under_test()),
                         [](const auto& info) { return test::as_test_name(info.param); });

TEST_P(GpuTransform, CutsLongRowsIntoPiecesAndCarriesFarInShortWords) {
  // Two cutting stages, two levels after the real-FFT split, and a tile that is no multiple of a group.
  const Problem problem{1'300'021, Safety::guaranteed};
  const Candidate candidate = recipe("m31-m61", 3 << 15, 1024);
  ASSERT_TRUE(gpu::carries_far(problem, 3 << 15));
  expect_right_squares(candidate, problem);
}

TEST_P(GpuTransform, GivesOneResultWithAndWithoutTheRelay) {
  if (!device().capabilities.starts_groups_in_order)
    GTEST_SKIP() << "only on NVIDIA's cards do groups wait for each other";
  // With more groups than any card holds at once.
  for (const bool relays : {false, true})
    expect_right_squares(recipe("m31-m61", 9 << 17, 8192, relays), {40'000'003, Safety::guaranteed});
}

TEST_P(GpuTransform, RaisesTheAlarmOnceForWordsTooLongForFloat64) {
  if (!device().info.has_float64) GTEST_SKIP() << "the device has no float64";
  // One level follows the real-FFT split, which pairs different planes.
  const Candidate candidate = recipe("float64-m31", 3 << 10, 64);
  expect_right_squares(candidate, {105'001, Safety::statistical});
  const auto engine = planner.build(candidate, {121'001, Safety::statistical}, device());
  engine->set(0, random_residue(121'001));
  engine->square(0, 3);
  EXPECT_TRUE(engine->take_alarm());
  EXPECT_FALSE(engine->take_alarm());
}

}  // namespace
}  // namespace faltung::mersenne
