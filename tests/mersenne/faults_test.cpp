#include <chrono>
#include <thread>

#include "ops/mersenne/prove/checkpoint.hpp"
#include "testing.hpp"

namespace faltung::mersenne {
namespace {

using test::fails_with;
using MersenneFaults = MersenneFixture;

constexpr std::int64_t exponent = 1277;

TEST_F(MersenneFaults, GerbiczCatchesAFaultInAnyCall) {
  for (const std::optional<std::int64_t> limit : {std::optional<std::int64_t>(), {703}}) {
    options.iterations = limit;
    Faults sound;
    const Result expected = run_prp(exponent, {}, options, sound.setting(500));
    ASSERT_EQ(expected.checks_failed, 0);
    // The batches depend on the clock, so a run may have a few calls fewer.
    for (std::int64_t call = 0; call < sound.calls; ++call) {
      Faults faults = fault_at(call);
      const Result result = run_prp(exponent, {}, options, faults.setting(500));
      ASSERT_EQ(result.res64, expected.res64) << call;
      ASSERT_EQ(result.checks_failed, faults.calls > call ? 1 : 0) << call;
    }
  }
  EXPECT_TRUE(noticed("the Gerbicz check failed at iteration 852; rolling back to 426"));
}

TEST_F(MersenneFaults, JacobiCatchesHalf) {
  const std::uint64_t right = low_bits(squared(4, exponent - 2, exponent, 2));
  constexpr int trials = 400;
  int caught = 0;
  for (int trial = 0; trial < trials; ++trial) {
    options.shift = trial;
    Faults faults = fault_at(trial % 4);
    const Result result = run_lucas_lehmer(exponent, options, faults.setting());
    ASSERT_LE(result.checks_failed, 1);
    ASSERT_EQ(result.res64 == right, result.checks_failed == 1) << trial;
    caught += static_cast<int>(result.checks_failed);
  }
  // Five standard deviations.
  EXPECT_NEAR(caught, trials / 2.0, 50);
}

TEST_F(MersenneFaults, JacobiAlsoChecksARunThatStopsEarly) {
  options.iterations = 100;
  const std::uint64_t right = low_bits(squared(4, 100, exponent, 2));
  int caught = 0;
  for (int trial = 0; trial < 40; ++trial) {
    options.shift = trial;
    Faults faults = fault_at(trial % 2);
    const Result result = run_lucas_lehmer(exponent, options, faults.setting());
    ASSERT_EQ(result.res64 == right, result.checks_failed == 1) << trial;
    caught += static_cast<int>(result.checks_failed);
  }
  EXPECT_GT(caught, 5);
}

TEST_F(MersenneFaults, JacobiKeepsTheLastStateThatPassed) {
  constexpr std::int64_t prime = 21701;
  options.checkpoint_seconds = 0;
  Faults faults;
  const auto setting = faults.setting();
  // Once a check has passed, the device returns zeros until that is noticed.
  options.on_progress = [&](const Progress& now) {
    if (now.checks_passed == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const bool is_broken = now.checks_passed > 0 && now.checks_failed == 0;
    faults.constant = is_broken ? std::optional(0) : std::nullopt;
    return true;
  };
  options.on_notice = [&](std::string_view line) {
    faults.constant.reset();
    notices.emplace_back(line);
  };
  const Result result = run_lucas_lehmer(prime, options, setting);
  EXPECT_TRUE(result.is_prime);
  ASSERT_TRUE(noticed("the Jacobi check failed"));
  EXPECT_FALSE(notices.front().ends_with("rolling back to 0"));
}

TEST_F(MersenneFaults, AFaultOfOneLengthMovesToALongerGuaranteedOne) {
  Faults faults{[](std::int64_t, const Problem& problem) { return problem.safety == Safety::statistical; }};
  const Result sound = prp(9941, {}, options);
  const Result result = run_prp(9941, {}, options, faults.setting());
  EXPECT_TRUE(result.is_prime);
  EXPECT_EQ(result.checks_failed, 2);
  EXPECT_GT(result.length, sound.length);
  EXPECT_EQ(faults.engines.size(), 2);
  EXPECT_TRUE(noticed("moving to a longer, safer one"));
}

TEST_F(MersenneFaults, AFaultOnEveryAttemptStopsAndIsCountedOnResuming) {
  std::ignore = prp(exponent, {}, stored(500));
  Faults faults{[](std::int64_t call, const Problem&) { return call % 10 == 5; }};
  EXPECT_TRUE(fails_with(ErrorKind::device, "failed 4 checks in a row",
                         [&] { std::ignore = run_prp(exponent, {}, stored(), faults.setting()); }));
  Faults sound;
  const Result result = run_prp(exponent, {}, stored(), sound.setting());
  EXPECT_EQ(result.res64, prp(exponent, {}, options).res64);
  EXPECT_EQ(result.checks_failed, 4);
  EXPECT_LT(sound.squarings, exponent - 400);
}

TEST_F(MersenneFaults, ADeviceThatReturnsOneValueIsAnError) {
  options.shift = 0;
  for (const std::optional<std::int64_t> limit : {std::optional<std::int64_t>(), {100}}) {
    options.iterations = limit;
    for (const int constant : {0, 2, 9}) {
      Faults faults{.constant = constant};
      EXPECT_TRUE(fails_with(ErrorKind::device, "in a row",
                             [&] { std::ignore = run_prp(exponent, {}, options, faults.setting()); }));
      if (constant == 9) continue;
      EXPECT_TRUE(fails_with(ErrorKind::device, "in a row",
                             [&] { std::ignore = run_lucas_lehmer(exponent, options, faults.setting()); }));
    }
  }
}

TEST_F(MersenneFaults, ADeviceThatSkipsItsSquaringsIsAnError) {
  Faults faults{.skips_squarings = true};
  EXPECT_TRUE(fails_with(ErrorKind::device, "in a row",
                         [&] { std::ignore = run_prp(exponent, {}, options, faults.setting()); }));
}

TEST_F(MersenneFaults, AnAlarmCountsAsAFailedCheck) {
  Faults once{.alarms = 1};
  Faults again = once;
  for (const Result& result :
       {run_prp(1279, {}, options, once.setting()), run_lucas_lehmer(1279, options, again.setting())}) {
    EXPECT_TRUE(result.is_prime);
    EXPECT_EQ(result.checks_failed, 1);
  }
}

TEST_F(MersenneFaults, TheCofactorsVerdictIsChecked) {
  const PrpOptions cofactor{{"1485761479"}};
  Faults sound;
  ASSERT_TRUE(run_prp(1063, cofactor, options, sound.setting()).is_prime);
  for (std::int64_t call = sound.calls - 80; call < sound.calls; ++call) {
    Faults faults = fault_at(call);
    ASSERT_TRUE(run_prp(1063, cofactor, options, faults.setting()).is_prime) << call;
  }
}

TEST_F(MersenneFaults, ChecksAreCheap) {
  write_file(folder / "start", little_endian(3, 127));
  Faults counts;
  std::ignore = run_certification(127, folder / "start", 100'000, options, counts.setting());
  EXPECT_LT(counts.squarings + 2 * counts.products, 101'200);
  EXPECT_EQ(counts.transfers, 6);
  EXPECT_EQ(counts.registers, 3);
}

TEST(MersenneState, NoticesAChangeInHostMemory) {
  const State state(5, mersenne_number(200) - 12345);
  state.require_intact();
  state.residue().get_mpz_t()->_mp_d[1] ^= 4;
  EXPECT_TRUE(fails_with(ErrorKind::device, "computer's memory", [&] { state.require_intact(); }));
}

}  // namespace
}  // namespace faltung::mersenne
