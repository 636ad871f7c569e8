// Each way through a hard pair of blocks has vector code of its own, which the conformance suite sees only on
// the best instruction set.

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "cpu/every_target.hpp"
#include "cpu/trial.hpp"
#include "ops/convolve/cpu/box_io.hpp"
#include "ops/convolve/cpu/levels.hpp"
#include "ops/convolve/cpu/window_peaks.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::test {
namespace {

using HardBlocks = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(HardBlocks);

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Takes a sample's column, its row and a random value from -1 to 1.
using Scene = std::function<double(double, double, double)>;

const std::pair<const char*, Scene> scenes[] = {
    {"mask", [](double x, double y, double) { return std::hypot(x - 40, y - 30) < 20 ? 1 : 0; }},
    {"stars", [](double, double, double noise) { return noise > 0.998 ? 1e7 : 0.01; }},
    {"marginal", [](double x, double y, double noise) { return x < 40 && y < 40 ? 500 : 1 + noise / 16; }},
    {"decay", [](double x, double y, double noise) { return std::exp(-x / 2 - y / 8) * (noise + 2); }},
    {"tiny", [](double, double, double noise) { return 1e-30 * noise; }},
    {"huge", [](double x, double, double noise) { return x < 60 ? 1e33 * noise : 0; }}};

Trial trial_of(const Scene& scene, const Triple& input, std::int64_t side, bool is_bell) {
  Trial trial(input, {1, side, side});
  trial.level = std::numeric_limits<double>::max();  // The three rules alone.
  for (std::int64_t index = 0; index < volume(input); ++index) {
    const auto [z, y, x] = cpu::place_in(input, index);
    double& sample = trial.samples[index];
    sample = static_cast<float>(scene(static_cast<double>(x), static_cast<double>(y), sample));
  }
  for (std::int64_t index = 0; index < side * side; ++index) {
    const auto [z, y, x] = cpu::place_in(trial.problem.kernel, index);
    const double radius = std::hypot(2 * x + 1 - side, 2 * y + 1 - side) / static_cast<double>(side);
    trial.taps[index] = is_bell ? std::exp(-10 * radius * radius) : trial.taps[index] + 0.1;
  }
  trial.problem.is_separable = is_bell;
  return trial;
}

void add_gaps(Trial& trial, std::int64_t spacing) {
  for (std::int64_t index = 0; index < std::ssize(trial.samples); ++index) {
    const auto [z, y, x] = cpu::place_in(trial.problem.input, index);
    if (index % spacing == 77 || (x + y > 110 && x + y < 190)) trial.samples[index] = nan;
  }
}

TEST_P(HardBlocks, KeepTheRules) {
  for (const auto& [name, scene] : scenes) {
    for (const int variant : {0, 1, 2, 3}) {
      Trial trial = trial_of(scene, {1, 70, 110}, 25, variant % 2 == 0);
      if (variant > 1) trial.use_float64();
      EXPECT_TRUE(trial.passes("fft")) << name << variant;
      add_gaps(trial, 3001);
      EXPECT_TRUE(trial.passes("fft")) << name << variant;
    }
  }
}

TEST_P(HardBlocks, KeepTheRulesUnderInterpolation) {
  for (const auto& [name, scene] : scenes) {
    for (const int variant : {0, 1, 2, 3}) {
      Trial trial = trial_of(scene, {1, 70, 110}, variant % 3 == 0 ? 25 : 7, variant % 2 == 0);
      if (variant > 1) trial.use_float64();
      trial.problem.interpolate = true;
      add_gaps(trial, 301);
      for (const std::string_view method : {"direct", "fft", "separable"}) {
        if (method == "separable" && !trial.problem.is_separable) continue;
        EXPECT_TRUE(trial.passes(method)) << name << variant;
      }
    }
  }
}

TEST_P(HardBlocks, KeepTheRulesForEachKernelOfABank) {
  int variant = 0;
  for (const auto& [name, scene] : scenes) {
    for (const bool interpolate : {false, true}) {
      Trial trial = trial_of(scene, {1, 50, 90}, 21, interpolate || variant % 4 == 0);
      if (++variant % 3 == 0) trial.use_float64();
      trial.problem.interpolate = interpolate;
      if (interpolate || variant % 8 > 4) add_gaps(trial, 1001);
      trial.use_stack(3, true);
      EXPECT_TRUE(trial.passes("fft")) << name << variant;
    }
  }
}

TEST_P(HardBlocks, InterpolateRareGapsInEachChannel) {
  Trial trial({1, 40, 300}, {1, 5, 5}, 3);
  for (double& tap : trial.taps) tap += 1;
  trial.storage = Storage::interleaved;
  trial.problem.interpolate = true;
  for (const std::size_t index : {0, 5000, 12299, 30000}) trial.samples[index] = nan;
  EXPECT_TRUE(trial.passes("direct"));
  trial.problem.batch = 1;
  trial.use_stack(3, false);
  EXPECT_TRUE(trial.passes("direct"));
}

TEST_P(HardBlocks, GiveTheSameBitsOnAnyNumberOfThreads) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  const Scene mixture = [](double x, double y, double noise) {
    return scenes[static_cast<int>(y) / 100].second(std::fmod(x, 130), std::fmod(y, 100), noise);
  };
  Trial trial = trial_of(mixture, {1, 600, 500}, 21, true);
  add_gaps(trial, 30011);
  for (const int variant : {0, 1, 2}) {
    const bool interpolate = variant % 2 == 1;
    trial.problem.interpolate = interpolate;
    if (variant == 2) trial.use_stack(2, true);
    for (const std::string_view method : {"fft", interpolate ? "separable" : "direct"}) {
      const Parameters parameters =
          planner.solver(method, cpu_device()).recipes(trial.problem, cpu_device()).front().parameters;
      set_num_threads(1);
      const std::vector<double> alone = trial.run(method, parameters);
      set_num_threads(5);
      EXPECT_TRUE(std::ranges::equal(trial.run(method, parameters), alone, {}, bits, bits)) << method;
      set_num_threads(0);
    }
  }
}

TEST_P(HardBlocks, HaveLevelsAtAnyScale) {
  for (const int exponent : {-140, -70, 0, 70, 120}) {
    std::vector<float> samples(80);
    samples[3] = std::ldexp(4.0F, exponent);
    samples[50] = std::ldexp(-2.0F, exponent);
    samples[79] = std::ldexp(1.0F, exponent);
    for (const bool has_nan : {false, true}) {
      if (has_nan) samples[7] = nan;
      const cpu::Levels levels = cpu::levels_of(samples.data(), 80, infinity, {});
      EXPECT_EQ(levels.peak, samples[3]);
      EXPECT_EQ(levels.least, samples[79]);
      EXPECT_EQ(levels.squares, 21.0 / 16);
      EXPECT_EQ(levels.has_nan, has_nan);
    }
    EXPECT_EQ(cpu::levels_of(samples.data(), 80, samples[3], {}).squares, 5.0 / 4);
  }
}

TEST_P(HardBlocks, HaveThePeakOfEachWindow) {
  constexpr Triple shape{7, 23, 80};
  std::mt19937 generator(3);
  std::vector<cpu::Rank> ranks(volume(shape));
  for (cpu::Rank& rank : ranks) rank = static_cast<cpu::Rank>(generator() % 60000);
  for (const Triple& kernel : {Triple{1, 1, 1}, {2, 4, 5}, {5, 17, 3}, {1, 2, 66}, {7, 16, 64}}) {
    const Triple outputs{8 - kernel[0], 23 - kernel[1], 78 - kernel[2]};
    cpu::WindowPeaks<float> peaks;
    std::ranges::copy(ranks, peaks.start(shape));
    peaks.dilate(kernel, outputs);
    for (std::int64_t index = 0; index < volume(shape); ++index) {
      const bool is_wanted = std::ranges::equal(cpu::place_in(shape, index), outputs, std::less{});
      cpu::Rank peak = is_wanted ? 0 : cpu::nan_rank;
      for (std::int64_t tap = 0; is_wanted && tap < volume(kernel); ++tap) {
        peak = std::max(peak, ranks[index + cpu::index_in(shape, cpu::place_in(kernel, tap))]);
      }
      ASSERT_EQ(peaks.data()[index], peak) << index << " under " << testing::PrintToString(kernel);
    }
  }
}

}  // namespace
}  // namespace faltung::test
