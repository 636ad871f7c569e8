/// Element types, rounding, and samples at the edge of what floats can hold.

#include <algorithm>
#include <cmath>
#include <limits>

#include "conformance/target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Values);

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float no_data = -3.4e38F;

Array identity_kernel() { return array_of({{3, 3}, {0, 0, 0, 0, 1, 0, 0, 0, 0}}); }

/// Its taps' magnitudes sum to less than 1, so that no finite sample overflows.
Array gentle_kernel(const Shape& shape) {
  Tensor kernel = reference::tensor_of(random_array(float32, shape, 2));
  for (double& tap : kernel.values) tap /= static_cast<double>(kernel.values.size());
  return array_of(kernel);
}

TEST_P(Values, NarrowKernelDoesNotNarrowTheImage) {
  const Array out = result_of(flat_array({1, 1}, 257, uint16), flat_array({1, 1}, 1, uint8));
  EXPECT_EQ(out.type(), float32);
  EXPECT_NEAR(values_of(out).at(0), 257, sums_directly() ? 0 : 257e-5);
}

TEST_P(Values, FlatUint8ImageOfAnyValueStaysUnchanged) {
  Tensor images{{256, 5, 7}, {}};
  for (int value = 0; value < 256; ++value) images.values.insert(images.values.end(), 35, value);
  const Array out = result_of(array_of(images, uint8), flat_array({3, 3}, 1.0 / 9),
                              {.boundary = Boundary::reflect, .dtype = uint8});
  EXPECT_EQ(values_of(out), images.values);
}

TEST_P(Values, LongSumsOnAFlatImageKeepTheBound) {
  for (const std::int64_t side : {31, 255}) {
    const Array box = flat_array({side, side}, 1.0 / static_cast<double>(side * side));
    // An image much smaller than the kernel would make the bound, which counts the extension, slack.
    const Array image = flat_array({side == 31 ? 200 : 24, 200}, 0.7);
    ConvolutionPlan plan(image, box, on_target({.boundary = Boundary::nearest}));
    const double exact = values_of(image)[0] * values_of(box)[0] * static_cast<double>(side * side);
    for (const double out : values_of(plan.run(image))) ASSERT_NEAR(out, exact, 1e-5 * exact) << plan;
  }
}

TEST_P(Values, IdentityKeepsEveryBitOfAFloat) {
  const Tensor image{{2, 2}, {65535, 2049, 1 + 0x1p-23, -16777215}};
  expect_reference(array_of(image), identity_kernel());
  if (!sums_directly()) return;
  EXPECT_EQ(values_of(result_of(array_of(image), identity_kernel())), image.values);
}

TEST_P(Values, IdentityKeepsTheExtremesOfInt16) {
  const Array image = array_of({{2, 3}, {-32768, -32767, -1, 0, 1, 32767}}, int16);
  const auto expected = values_of(image);
  const auto out = values_of(result_of(image, identity_kernel()));
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_NEAR(out.at(i), expected[i], sums_directly() ? 0 : 0.1);
}

TEST_P(Values, IntegerResultsRoundAndSaturate) {
  const Array image = array_of({{2, 4}, {0.25, 0.75, -0.75, -300, 65534.25, 65535.75, 70000, 9.25}});
  EXPECT_EQ(values_of(result_of(image, identity_kernel(), {.dtype = uint16})),
            (std::vector<double>{0, 1, 0, 0, 65534, 65535, 65535, 9}));
}

TEST_P(Values, TiesRoundToEven) {
  const Array image = array_of({{2, 4}, {1, 3, 5, 7, -1, -3, -5, 127}}, int8);
  const Array halving = array_of({{3, 3}, {0, 0, 0, 0, 0.5, 0, 0, 0, 0}});
  expect_reference(image, halving, {.dtype = int16});
  if (!sums_directly()) return;
  EXPECT_EQ(values_of(result_of(image, halving, {.dtype = int16})),
            (std::vector<double>{0, 2, 2, 4, 0, -2, -2, 64}));
}

TEST_P(Values, IntegerResultsTurnNanIntoZeroAndSaturateInfinities) {
  const Array image = array_of({{1, 12}, {5, not_a_number, 5, 5, infinity, 5, 5, -infinity, 5, 5, 5, 5}});
  EXPECT_EQ(values_of(result_of(image, flat_array({3, 3}, 1), {.dtype = uint16})),
            (std::vector<double>{0, 0, 0, 65535, 65535, 65535, 0, 0, 0, 15, 15, 10}));
}

TEST_P(Values, FillIsNotCastToTheImageType) {
  const Array kernel = gentle_kernel({3, 3});
  expect_reference(random_array(int16, {9, 11}), kernel, {.fill = 1e6});
  expect_reference(flat_array({9, 11}, 0, int16), kernel, {.fill = 0.5});
}

TEST_P(Values, Float64FillAndTapsKeepTheirPrecision) {
  expect_reference(flat_array({9, 11}, 0.3, float64), flat_array({4, 6}, 0.1, float64), {.fill = 0.7});
}

TEST_P(Values, OneNanSpoilsExactlyItsWindow) {
  const Array image = random_array(float32, {512, 512});
  image.data<float>()[200 * 512 + 300] = not_a_number;
  const Array kernel = gentle_kernel({31, 31});
  const Array out = result_of(image, kernel);
  EXPECT_EQ(std::ranges::count_if(values_of(out), [](double value) { return std::isnan(value); }), 961);
  EXPECT_TRUE(within_bound(out, reference::convolve(image, kernel), Data::random));
}

TEST_P(Values, NonFiniteSamplesPassThroughZeroTapsAndEveryBoundary) {
  const Array image = random_array(float32, {2, 70, 150});
  image.data<float>()[1] = not_a_number;
  image.data<float>()[33 * 150 + 63] = infinity;
  image.data<float>()[image.size() - 1] = -infinity;
  for (const Extension& extension : extensions()) {
    SCOPED_TRACE(extension.name);
    expect_reference(image, identity_kernel(), {.boundary = extension.boundary, .fill = extension.fill});
  }
}

TEST_P(Values, AllNanImageGivesAllNan) {
  expect_reference(flat_array({40, 70}, not_a_number), gentle_kernel({4, 6}));
}

TEST_P(Values, ExceptionalFillSpoilsOnlyTheRim) {
  const Array image = random_array(float32, {70, 150});
  for (const double fill : {not_a_number, infinity, no_data}) {
    SCOPED_TRACE(fill);
    expect_reference(image, gentle_kernel({4, 6}), {.fill = fill});
    expect_reference(image, gentle_kernel({4, 6}), {.boundary = Boundary::reflect, .fill = fill});
  }
}

TEST_P(Values, NoDataMarkerSpoilsNothingOutsideItsWindow) {
  const Array image = random_array(float32, {150, 270});
  image.data<float>()[70 * 270 + 100] = no_data;
  for (const std::int64_t side : {3, 31}) {
    expect_reference(image, gentle_kernel({side, side}), {.boundary = Boundary::reflect}, {}, Data::random);
  }
}

TEST_P(Values, ExceptionalFloat64SamplesSpoilOnlyTheirWindows) {
  const Array image = random_array(float64, {70, 150});
  image.data<double>()[30 * 150 + 100] = std::numeric_limits<double>::lowest();
  image.data<double>()[50 * 150 + 7] = not_a_number;
  expect_reference(image, gentle_kernel({4, 6}));
}

TEST_P(Values, LargeAndSmallScalesKeepTheBound) {
  const Tensor image = reference::tensor_of(random_array(float32, {70, 150}, 1));
  const Tensor kernel = reference::tensor_of(random_array(float32, {4, 6}, 2));
  const auto scaled = [](Tensor tensor, double factor) {
    for (double& value : tensor.values) value *= factor;
    return array_of(tensor);
  };
  expect_reference(scaled(image, 1e17), scaled(kernel, 1e18));
  expect_reference(scaled(image, 1e-20), scaled(kernel, 1e37));
  expect_reference(scaled(image, 1e-15), scaled(kernel, 1e-15));
}

TEST_P(Values, ZeroKernelGivesZeros) {
  EXPECT_EQ(values_of(result_of(random_array(float32, {9, 11}), flat_array({3, 3}, 0))),
            std::vector<double>(99));
}

}  // namespace
}  // namespace faltung::test
