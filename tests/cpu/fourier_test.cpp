#include <algorithm>
#include <cmath>
#include <limits>

#include "core/layout.hpp"
#include "cpu/every_target.hpp"
#include "cpu/fourier_trial.hpp"
#include "runtime/cpu/cpu.hpp"
#include "transform/float/cpu/axis_plan.hpp"
#include "transform/float/cpu/block_layout.hpp"

namespace faltung::test {
namespace {

using floating::AxisMethod;
using fourier::Kind;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// An even and an odd length for each way to do an axis.
const Shape batches_of_each_method[] = {{19, 48}, {19, 45}, {2, 2400}, {2, 2205}, {3, 262}, {3, 131}};

class CpuFourier : public OnEveryTarget {};
FALTUNG_ON_EVERY_TARGET(CpuFourier);

TEST_P(CpuFourier, TransformsOneLineOfEveryLength) {
  for (std::int64_t length = 1; length <= 512; ++length) expect_accurate({length}, {0});
}

TEST_P(CpuFourier, TransformsRowsAndColumnsWithEveryRadix) {
  const std::int64_t lines = floating::transform_lanes(ElementType::float32) + 1;
  for (const std::int64_t length : {1,  2,  3,  4,  5,  6,   7,   8,   9,   11,  13,  16,  17,  19,
                                    30, 32, 49, 77, 90, 127, 128, 131, 143, 169, 262, 323, 512, 675}) {
    expect_accurate({lines, length}, {1});
    expect_accurate({length, lines}, {0});
  }
}

TEST_P(CpuFourier, TakesAnyAxesInAnyOrder) {
  for (const std::vector<int>& axes : {std::vector{0, 1, 2}, {2, 1, 0}, {2, 0}, {0, 1}, {1}}) {
    expect_accurate({6, 7, 35}, axes);
    expect_accurate({4, 1, 3}, axes);
  }
  expect_accurate({1, 1}, {0, 1});
  expect_accurate({2, 3, 4, 5, 6}, {3, 1});
  expect_accurate({12, 150}, {1, 0});
}

TEST_P(CpuFourier, TakesAnyStrides) {
  using enum Arrangement;
  for (const Shape& shape : batches_of_each_method) {
    expect_accurate(shape, {1}, fortran, backwards);
    expect_accurate(shape, {1}, spread, fortran);
  }
  expect_accurate({5, 6, 35}, {0, 1, 2}, backwards, spread);
  expect_accurate({18, 3, 20}, {0, 2}, dense, fortran);
}

TEST_P(CpuFourier, LeavesTheGapsOfItsOutputAlone) {
  for (const Shape& shape : batches_of_each_method) {
    for (const Kind kind : every_kind) {
      const FourierTrial trial({kind, ElementType::float32, shape, {1}}, Arrangement::dense,
                               Arrangement::spread);
      const View& out = trial.output.view();
      std::vector<std::byte> expected = trial.output.bytes();
      trial.run(out);
      for (std::int64_t at = 0; at < std::ssize(expected); at += out.strides().back()) {
        std::copy_n(out.data() + at, size_of(out.type()), &expected[at]);
      }
      EXPECT_TRUE(trial.output.bytes() == expected) << describe(trial.problem);
    }
  }
}

TEST_P(CpuFourier, KeepsTheLinesOfABatchApart) {
  for (const Shape& shape : batches_of_each_method) {
    for (const Kind kind : every_kind) {
      FourierTrial trial({kind, ElementType::float32, shape, {1}});
      const std::vector<std::complex<double>> clean = trial.result();
      const std::int64_t line = std::ssize(clean) / shape[0];
      for (const double intruder : {nan, 1e30}) {
        trial.input.set(1, 0, intruder);
        const std::vector<std::complex<double>> spoilt = trial.result();
        EXPECT_NE(spoilt[0], clean[0]) << describe(trial.problem);
        EXPECT_TRUE(std::equal(clean.begin() + line, clean.end(), spoilt.begin() + line))
            << describe(trial.problem);
      }
    }
  }
}

TEST_P(CpuFourier, NeitherReadsNorMakesImaginaryPartsThatRealSamplesCannotHave) {
  for (const Shape& shape : batches_of_each_method) {
    const std::int64_t last = shape[1] % 2 == 0 ? shape[1] / 2 : 0;
    FourierTrial inverse({Kind::real_inverse, ElementType::float64, shape, {1}});
    const std::vector<std::complex<double>> clean = inverse.result();
    const auto spectrum = FourierTrial({Kind::real_forward, ElementType::float64, shape, {1}}).result();
    for (const std::int64_t frequency : {std::int64_t{0}, last}) {
      inverse.input.set(frequency, 1, nan);
      EXPECT_EQ(spectrum[frequency].imag(), 0) << to_string(shape);
    }
    EXPECT_TRUE(inverse.result() == clean) << to_string(shape);
  }
}

TEST_P(CpuFourier, TransformsLinesBeyondTheFirstCache) {
  for (const std::int64_t length : {2 * 3001, 4099, 6561, 8192}) expect_accurate({length}, {0});
}

TEST(CpuFourierAtLength, StaysAccurate) {
  for (const std::int64_t length : {65537, 1 << 17}) expect_accurate({length}, {0});
}

TEST(CpuFourierThreads, GiveTheSameBits) {
  for (const Shape& shape : {Shape{300, 500}, {40, 1009}, {3, 40000}, {1, 1 << 19}, {2, 1 << 20}}) {
    for (const Kind kind : every_kind) {
      const FourierTrial trial({kind, ElementType::float32, shape, {0, 1}});
      set_num_threads(1);
      trial.run(trial.output.view());
      const FourierTrial threaded(trial.problem);
      set_num_threads(3);
      threaded.run(threaded.output.view());
      EXPECT_TRUE(threaded.output.bytes() == trial.output.bytes()) << describe(trial.problem);
    }
  }
  set_num_threads(0);
}

floating::AxisPlan plan_of(std::int64_t length, std::int64_t lines) {
  return floating::plan_axis({Kind::forward, length, lines}, false, ElementType::float32, cpu_device());
}

TEST(CpuFourierPlan, BundlesBatchesSplitsLongLinesAndChirpsLargePrimes) {
  EXPECT_EQ(plan_of(1024, 1024).method, AxisMethod::bundled);
  EXPECT_EQ(plan_of(1 << 24, 1).method, AxisMethod::split);
  EXPECT_EQ(plan_of(2 * 1009, 64).method, AxisMethod::chirp);
  EXPECT_EQ(plan_of(65537, 1).size, 1 << 17);
}

TEST(CpuFourierPlan, EstimatesTheLongestAxes) {
  for (const std::int64_t length : {fourier::longest_axis, fourier::longest_axis - 3}) {
    const double seconds = plan_of(length, 1).seconds;
    EXPECT_TRUE(std::isfinite(seconds));
    EXPECT_GT(seconds, plan_of(1 << 24, 16).seconds);
  }
}

}  // namespace
}  // namespace faltung::test
