#include <algorithm>
#include <cmath>
#include <numeric>

#include "target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Interpolation);
FALTUNG_SUITE_ON_EACH_TARGET(SanitizedInterpolation);

Array gaussian(std::int64_t side, double sigma) {
  Tensor taps{{side, side}, {}};
  for (std::int64_t index = 0; index < side * side; ++index) {
    const std::int64_t y = index / side - side / 2;
    const std::int64_t x = index % side - side / 2;
    taps.values.push_back(std::exp(static_cast<double>(x * x + y * y) / (-2 * sigma * sigma)));
  }
  return array_of(taps, float64);
}

/// Random samples, with NaN at every `period`-th and in a square gap.
Tensor with_gaps(const Shape& shape, std::int64_t period, std::int64_t gap) {
  Tensor image = reference::tensor_of(random_array(float32, shape));
  for (std::int64_t index = 0; index < std::ssize(image.values); ++index) {
    const std::int64_t y = index / shape.back() - 3;
    const std::int64_t x = index % shape.back() - 5;
    if (index % period == period - 1 || (y >= 0 && y < gap && x >= 0 && x < gap)) image.values[index] = NAN;
  }
  return image;
}

/// The three rules, and for non-negative taps and samples up to 1, 10 t |k|_1 max|x| at each output.
void expect_interpolated(const ConstView& out, const Tensor& image, const ConstView& kernel,
                         const ConvolutionOptions& options) {
  const auto expected = reference::convolve(array_of(image, out.type()), kernel, options);
  ASSERT_TRUE(within_bound(out, expected));
  const std::vector<double> taps = values_of(kernel);
  const double limit =
      10 * (out.type() == float64 ? 2e-14 : 1e-5) * std::accumulate(taps.begin(), taps.end(), 0.0);
  const std::vector<double> actual = values_of(out);
  for (std::size_t index = 0; index < actual.size(); ++index) {
    if (std::isnan(expected.exact.values[index])) {
      ASSERT_TRUE(std::isnan(actual[index])) << "output " << index << " is " << actual[index];
    } else {
      ASSERT_NEAR(actual[index], expected.exact.values[index], limit) << "output " << index;
    }
  }
}

TEST_P(SanitizedInterpolation, FillsScatteredGaps) {
  const Tensor image = with_gaps({20, 37}, 41, 4);
  const ConvolutionOptions options{.nan = NanPolicy::interpolate};
  expect_interpolated(result_of(array_of(image), gaussian(3, 1), options), image, gaussian(3, 1), options);
}

TEST_P(Interpolation, WorksWithEveryExtensionAndAMissingOutside) {
  const Tensor image = with_gaps({2, 90, 300}, 9973, 70);
  std::vector<Extension> all = extensions();
  all.push_back({"missing", Boundary::constant, NAN});
  for (const Extension& extension : all) {
    SCOPED_TRACE(extension.name);
    const ConvolutionOptions options{
        .mode = Mode::full,
        .boundary = extension.boundary,
        .fill = extension.fill == 0 || std::isnan(extension.fill) ? extension.fill : 0.75,
        .nan = NanPolicy::interpolate};
    expect_interpolated(result_of(array_of(image), gaussian(3, 1), options), image, gaussian(3, 1), options);
  }
}

TEST_P(Interpolation, TinyWeightsDoNotAmplifyRounding) {
  const Array kernel = gaussian(31, 2.5);
  for (const std::int64_t gap : {0, 29}) {
    const Tensor image = with_gaps({90, 150}, 977, gap);
    const ConvolutionOptions options{.boundary = Boundary::reflect, .nan = NanPolicy::interpolate};
    expect_interpolated(result_of(array_of(image), kernel, options), image, kernel, options);
  }
}

TEST_P(Interpolation, WeightsBelowTheRangeOfFloat32StillCount) {
  const Array kernel = gaussian(3, 0.06);
  const Tensor image = with_gaps({20, 37}, 41, 4);
  const ConvolutionOptions options{.nan = NanPolicy::interpolate};
  expect_interpolated(result_of(array_of(image), kernel, options), image, kernel, options);
}

TEST_P(Interpolation, AllNanWithAMissingOutsideStaysNan) {
  const Array out =
      result_of(flat_array({40, 50}, NAN), gaussian(3, 1), {.fill = NAN, .nan = NanPolicy::interpolate});
  for (const double value : values_of(out)) ASSERT_TRUE(std::isnan(value));
}

TEST_P(Interpolation, InfinityIsNotLeftOut) {
  Tensor image = with_gaps({20, 37}, 41, 0);
  image.values[10 * 37 + 20] = INFINITY;
  const auto out = values_of(result_of(array_of(image), gaussian(3, 1), {.nan = NanPolicy::interpolate}));
  EXPECT_EQ(std::ranges::count(out, INFINITY), 9);
  EXPECT_EQ(std::ranges::count_if(out, [](double value) { return std::isnan(value); }), 0);
}

TEST_P(Interpolation, VolumesInFloat64Work) {
  const Tensor image = with_gaps({6, 20, 37}, 41, 6);
  const Array kernel = flat_array({3, 3, 3}, 0.5);
  const ConvolutionOptions options{.boundary = Boundary::mirror, .nan = NanPolicy::interpolate};
  expect_interpolated(result_of(array_of(image, float64), kernel, options), image, kernel, options);
}

TEST_P(Interpolation, NeedsAKernelWithANonZeroSumAndHasNoAdjoint) {
  const Array image = flat_array({20, 37}, 1);
  const ConvolutionOptions options = on_target({.nan = NanPolicy::interpolate});
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "sums to zero", [&] {
    ConvolutionPlan(image, array_of({{2}, {1, -1}}), options);
  }));
  for (const ElementType type : {float32, uint16}) {
    ConvolutionPlan plan(flat_array({20, 37}, 1, type), gaussian(3, 1), options);
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "no adjoint", [&] { (void)plan.adjoint(image); }));
  }
}

}  // namespace
}  // namespace faltung::test
