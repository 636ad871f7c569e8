/// Algebraic laws and worked examples, which hold whatever the reference says.

#include <cmath>

#include "conformance/target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Laws);

/// For values of order 1. A sample in the wrong place is off by far more.
void expect_close(const std::vector<double>& actual, const std::vector<double>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) ASSERT_NEAR(actual[i], expected[i], 2e-5) << "at " << i;
}

/// Moves a 2D tensor down and right, around the edges.
Tensor rolled(const Tensor& image, std::int64_t down, std::int64_t right) {
  const std::int64_t height = image.shape[0];
  const std::int64_t width = image.shape[1];
  Tensor result = image;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      result.values[(y + down) % height * width + (x + right) % width] = image.values[y * width + x];
    }
  }
  return result;
}

std::vector<double> combination(const std::vector<double>& first, const std::vector<double>& second) {
  std::vector<double> result(first.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = 0.5 * first[i] - 0.25 * second[i];
  return result;
}

TEST_P(Laws, ImpulseAtTheCentreGivesTheKernel) {
  const Array kernel = random_array(float32, {4, 6});
  const Array impulse = flat_array({4, 6}, 0);
  impulse.data<float>()[2 * 6 + 3] = 1;
  expect_close(values_of(result_of(impulse, kernel)), values_of(kernel));
}

TEST_P(Laws, FullCorrelationOfAnImpulseGivesTheReversedKernel) {
  const Array kernel = random_array(float32, {4, 6});
  const auto taps = values_of(kernel);
  const Array out = result_of(flat_array({1, 1}, 1), kernel, {.mode = Mode::full, .correlate = true});
  expect_close(values_of(out), {taps.rbegin(), taps.rend()});
}

TEST_P(Laws, ConvolutionIsLinearInTheImage) {
  const Shape shape{90, 150};
  const Array first = random_array(float32, shape, 1);
  const Array second = random_array(float32, shape, 2);
  const Array kernel = random_array(float32, {4, 6}, 3);
  const auto filter = [&](const Array& image) {
    return values_of(result_of(image, kernel, {.boundary = Boundary::mirror}));
  };
  const Array mixed = array_of({shape, combination(values_of(first), values_of(second))});
  expect_close(filter(mixed), combination(filter(first), filter(second)));
}

TEST_P(Laws, ConvolutionCommutesWithShiftsUnderWrap) {
  const Tensor image = reference::tensor_of(random_array(float32, {90, 150}, 1));
  const Array kernel = random_array(float32, {4, 6}, 2);
  const auto filter = [&](const Tensor& input) {
    return Tensor{input.shape, values_of(result_of(array_of(input), kernel, {.boundary = Boundary::wrap}))};
  };
  expect_close(filter(rolled(image, 37, 61)).values, rolled(filter(image), 37, 61).values);
}

TEST_P(Laws, BoundariesExtendAsDocumented) {
  const Array samples = array_of({{4}, {1, 2, 3, 4}});
  const Array delay_by_three = array_of({{9}, {0, 0, 0, 0, 0, 0, 0, 1, 0}});
  const auto delayed = [&](Boundary boundary) {
    return values_of(result_of(samples, delay_by_three, {.boundary = boundary, .fill = 7}));
  };
  expect_close(delayed(Boundary::constant), {7, 7, 7, 1});
  expect_close(delayed(Boundary::nearest), {1, 1, 1, 1});
  expect_close(delayed(Boundary::reflect), {3, 2, 1, 1});
  expect_close(delayed(Boundary::mirror), {4, 3, 2, 1});
  expect_close(delayed(Boundary::wrap), {2, 3, 4, 1});
}

TEST_P(Laws, MirrorRepeatsASingleRow) {
  const Array row = array_of({{1, 4}, {0.125, 0.25, 0.5, 1}});
  const Array out = result_of(row, flat_array({3, 3}, 1), {.boundary = Boundary::mirror});
  expect_close(values_of(out), {1.875, 2.625, 5.25, 6});
}

TEST_P(Laws, NormalizedKernelKeepsAFlatImage) {
  const Array kernel = array_of({{3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9}}, uint8);
  const Array image = flat_array({20, 30}, 0.75);
  expect_close(values_of(result_of(image, kernel, {.fill = 0.75, .normalize = true})), values_of(image));
}

TEST_P(Laws, NormalizingWorksWhereTheSumPassesTheRangeOfFloat64) {
  const Array kernel = flat_array({3, 3}, 1e308, float64);
  const Array image = flat_array({20, 30}, 0.75);
  expect_close(values_of(result_of(image, kernel, {.fill = 0.75, .normalize = true})), values_of(image));
}

}  // namespace
}  // namespace faltung::test
