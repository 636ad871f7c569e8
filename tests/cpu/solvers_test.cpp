#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "cpu/every_target.hpp"
#include "cpu/trial.hpp"
#include "faltung/error.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::test {
namespace {

using Solvers = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(Solvers);

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array both{"direct", "fft"};

void expect_both_pass(const Trial& trial) {
  for (const std::string_view method : both) EXPECT_TRUE(trial.passes(method));
}

Trial random_trial(std::mt19937& generator) {
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(generator() % limit); };
  const auto extent = [&](std::int64_t limit) { return below(4) == 0 ? 1 : 1 + below(limit); };
  const bool is_flat = below(2) == 0;
  Trial trial({is_flat ? 1 : extent(9), extent(is_flat ? 40 : 12), extent(below(2) == 0 ? 12 : 150)},
              {is_flat ? 1 : extent(4), extent(is_flat ? 14 : 6), extent(below(2) == 0 ? 5 : 24)}, extent(5));
  Problem& problem = trial.problem;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t taps = problem.kernel[axis];
    problem.lead[axis] = below(taps);
    // Anything from `valid` to `full`.
    problem.output[axis] = std::max<std::int64_t>(1, problem.input[axis] + problem.lead[axis] - below(taps));
  }
  problem.boundary = static_cast<Boundary>(below(5));
  problem.fill = static_cast<double>(below(2)) / 2;
  trial.storage = static_cast<Storage>(below(5));
  if (below(2) == 0) trial.use_float64();
  return trial;
}

TEST_P(Solvers, MatchThePlainSumOnRandomProblems) {
  std::mt19937 generator(1);
  for (int round = 0; round < 400; ++round) {
    SCOPED_TRACE(round);
    expect_both_pass(random_trial(generator));
  }
}

TEST_P(Solvers, KeepMarkersInTheirWindowsOnRandomProblems) {
  std::mt19937 generator(2);
  constexpr std::array markers{nan, infinity, -infinity, 0x1p30, 0x1p60, -0x1p110};
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    Trial trial = random_trial(generator);
    for (int count = 0; count < 3; ++count) {
      trial.samples[generator() % trial.samples.size()] = markers[generator() % markers.size()];
    }
    trial.taps[generator() % trial.taps.size()] = 0;
    if (round % 4 == 0) trial.problem.fill = markers[generator() % markers.size()];
    expect_both_pass(trial);
  }
}

TEST_P(Solvers, HandleThinLongAndLargeShapes) {
  const std::pair<Triple, Triple> shapes[] = {
      {{1, 3, 1500}, {1, 1, 1025}}, {{1, 300, 20}, {1, 1025, 1}}, {{70, 5, 40}, {300, 1, 1}},
      {{1, 1, 70000}, {1, 1, 33}},  {{1, 1, 100}, {1, 1, 40000}}, {{1, 10, 3}, {1, 70, 90}},
      {{1, 70, 2500}, {1, 3, 3}},   {{1, 2, 500}, {1, 2, 300}},   {{20, 40, 130}, {3, 3, 3}},
      {{9, 9, 20}, {17, 9, 11}},    {{40, 150, 3}, {5, 5, 1}},    {{1, 150, 200}, {1, 21, 21}}};
  for (const auto& [input, kernel] : shapes) {
    Trial trial(input, kernel);
    trial.problem.boundary = Boundary::reflect;
    expect_both_pass(trial);
  }
}

TEST_P(Solvers, HandleColourImagesUnderEveryBoundary) {
  for (int boundary = 0; boundary < 5; ++boundary) {
    for (const std::int64_t size : {3, 6}) {
      Trial trial({1, 40, 300}, {1, size, size}, 3);
      trial.storage = Storage::interleaved;
      trial.problem.boundary = static_cast<Boundary>(boundary);
      expect_both_pass(trial);
    }
  }
}

/// Tiny kernels choose their direction and their steps by where the output lies in its page.
TEST_P(Solvers, GiveTheSameBitsWhereverTheOutputLies) {
  for (const auto& [side, width] : {std::pair{2, 16}, {3, 17}, {2, 250}, {3, 250}, {3, 512}}) {
    const Trial trial({1, 8, width}, {1, side, side});
    const std::vector<double> sums = trial.run("direct");
    const auto executor = build_with(trial.taps, {"direct", {}}, trial.problem, cpu_device());
    const std::int64_t count = std::ssize(sums);
    for (std::int64_t first = count; first < count + 1024; ++first) {
      std::vector<float> memory(trial.samples.begin(), trial.samples.end());
      memory.resize(2 * count + 1040, -1);
      std::vector<double> expected(memory.begin(), memory.end());
      std::ranges::copy(sums, &expected[first]);
      const Operand input{{Memory::host, memory.data(), 0}, {0, 4 * std::int64_t{width}, 4}};
      executor->run({input, {{Memory::host, &memory[first], 0}, input.strides}}, {});
      ASSERT_TRUE(std::ranges::equal(expected, memory))
          << side << " taps, " << width << " wide, at " << first;
    }
  }
}

TEST_P(Solvers, ReadAndWriteEveryRealType) {
  for (int type = 0; type <= static_cast<int>(ElementType::float64); ++type) {
    for (const Storage storage : {Storage::dense, Storage::interleaved}) {
      Trial trial({1, 9, 37}, {1, 3, 3}, 2);
      trial.storage = storage;
      trial.problem.input_type = trial.problem.output_type = static_cast<ElementType>(type);
      for (double& sample : trial.samples)
        sample = type == 0 ? sample > 0 : 1 + std::floor(50 * (sample + 1));
      trial.taps = {0, 0, 0, 0, 1, 0, 0, 0, 0};
      EXPECT_EQ(trial.run("direct"), trial.samples) << type;
      std::vector<double> transformed = trial.run("fft");
      for (double& value : transformed) value = std::round(value);
      EXPECT_EQ(transformed, trial.samples) << type;
    }
  }
}

TEST_P(Solvers, MeetTheBoundOnFlatImages) {
  for (const Triple& kernel :
       {Triple{1, 16, 16}, {1, 31, 31}, {1, 255, 255}, {1, 1, 1000001}, {63, 63, 63}}) {
    Trial trial({1, 4, 9}, kernel);
    trial.problem.boundary = Boundary::nearest;
    std::ranges::fill(trial.samples, 0.7F);
    std::ranges::fill(trial.taps, 1 / static_cast<double>(volume(kernel)));
    for (const double tolerance : {1e-5, 2e-14}) {
      for (const std::string_view method : both) {
        for (const double value : trial.run(method))
          ASSERT_NEAR(value, 0.7F, 0.7 * tolerance) << volume(kernel);
      }
      trial.use_float64();
    }
  }
}

TEST_P(Solvers, GiveOneNanExactlyItsWindow) {
  Trial trial({1, 512, 512}, {1, 31, 31});
  trial.samples[200 * 512 + 100] = nan;
  for (const std::string_view method : both) {
    EXPECT_EQ(std::ranges::count_if(trial.run(method), [](double value) { return std::isnan(value); }), 961);
  }
}

TEST_P(Solvers, StayFiniteBesideANoDataMarker) {
  Trial trial({1, 90, 100}, {1, 17, 17});
  trial.samples[4050] = -3.4e38F;
  expect_both_pass(trial);
}

TEST_P(Solvers, TakeHugeAndTinyTaps) {
  for (const int exponent : {-110, 110, -1000, 1000}) {
    Trial trial({1, 40, 50}, {1, 9, 9});
    if (std::abs(exponent) > 127) trial.use_float64();
    for (double& tap : trial.taps) tap = std::ldexp(tap, exponent);
    for (double& sample : trial.samples) sample = std::ldexp(sample, exponent < 0 ? 40 : 8);
    expect_both_pass(trial);
  }
}

TEST_P(Solvers, KeepABrightRowOutOfItsFaintNeighbour) {
  Trial trial({1, 2, 100}, {1, 1, 9});
  const std::vector<double> before = trial.run("fft");
  for (int x = 0; x < 100; ++x) trial.samples[x] *= 1e12;
  const std::vector<double> after = trial.run("fft");
  EXPECT_TRUE(std::equal(before.begin() + 100, before.end(), after.begin() + 100));
}

TEST_P(Solvers, GiveTheSameBitsOnAnyNumberOfThreads) {
  Trial trial({1, 500, 700}, {1, 9, 9});
  trial.samples[77777] = -0x1p100;
  for (const std::string_view method : both) {
    const Parameters parameters =
        planner.solver(method, cpu_device()).recipes(trial.problem, cpu_device()).front().parameters;
    set_num_threads(1);
    const std::vector<double> alone = trial.run(method, parameters);
    set_num_threads(5);
    EXPECT_EQ(trial.run(method, parameters), alone);
    set_num_threads(0);
  }
}

TEST_P(Solvers, HoldScratchThatDoesNotGrowWithTheImage) {
  set_num_threads(1);
  const std::vector<double> taps(49, 1);
  for (const std::string_view method : both) {
    const Triple image{1, 200000, 200000};
    const Problem problem{image, image, {1, 7, 7}, {0, 3, 3}};
    const Parameters parameters =
        planner.solver(method, cpu_device()).recipes(problem, cpu_device()).front().parameters;
    EXPECT_LT(build_with(taps, {std::string(method), parameters}, problem, cpu_device())->scratch_bytes(),
              2 << 20);
  }
  set_num_threads(0);
}

TEST(CpuPlanning, TakesSeparableSumsOnAnyNumberOfCores) {
  Problem problem{{1, 4096, 4096}, {1, 4096, 4096}, {1, 5, 5}, {0, 2, 2}};
  problem.is_separable = true;
  Device device = cpu_device();
  for (const int cores : {1, 2, 16, 128}) {
    device.info.compute_units = cores;
    EXPECT_EQ(planner.rank(problem, device, "auto", Effort::estimate).front().method, "separable") << cores;
  }
}

TEST_P(Solvers, RefuseBlocksThatCannotServe) {
  const Trial trial({1, 40, 50}, {1, 9, 9});
  for (const std::int64_t height : {0, 8, 14}) {
    EXPECT_THROW((void)trial.run("fft", {{"block_y", height}, {"block_x", 32}}), Error);
  }
}

}  // namespace
}  // namespace faltung::test
