#include <algorithm>
#include <cmath>

#include "target.hpp"

namespace faltung::test {
namespace {

using Separable = OnEachTarget;
INSTANTIATE_TEST_SUITE_P(Every, Separable, testing::ValuesIn(separable_targets()),
                         testing::PrintToStringParamName());

Tensor outer_product(const Shape& shape) {
  Tensor product{shape, {3}};
  for (const std::int64_t extent : shape) {
    const std::vector<double> line = values_of(random_array(float64, {extent}, product.values.size()));
    std::vector<double> longer;
    for (const double value : product.values) {
      for (const double factor : line) longer.push_back(value * factor);
    }
    product.values = longer;
  }
  return product;
}

TEST_P(Separable, ServesEveryModeAndExtensionOfAVolume) {
  const Array kernel = array_of(outer_product({3, 4, 5}));
  for (const Mode mode : {Mode::same, Mode::full, Mode::valid}) {
    for (const Extension& extension : extensions()) {
      SCOPED_TRACE(extension.name);
      expect_reference(random_array(float32, {2, 6, 30, 70}), kernel,
                       {.mode = mode, .boundary = extension.boundary, .fill = extension.fill});
    }
  }
}

TEST_P(Separable, ServesSlowAxesAndIntegerResults) {
  expect_reference(random_array(int16, {20, 30, 70}), array_of(outer_product({3, 4})),
                   {.fill = 0.5, .axes = {1, 0}, .dtype = int16});
}

TEST_P(Separable, KeepsFloat64Precision) {
  expect_reference(random_array(float64, {30, 70}), array_of(outer_product({4, 5}), float64));
}

TEST_P(Separable, KeepsTheBoundOnAFlatImage) {
  expect_reference(flat_array({40, 70}, 0.1), flat_array({127, 127}, 1),
                   {.boundary = Boundary::wrap, .normalize = true});
}

TEST_P(Separable, ExceptionalSamplesSpoilOnlyTheirWindows) {
  Tensor image = reference::tensor_of(random_array(float32, {30, 70}));
  image.values[500] = NAN;
  image.values[1500] = -3.4e38;
  expect_reference(array_of(image), flat_array({4, 5}, 0.04));
}

TEST_P(Separable, AMarkerThatTheFirstPassShrinksSpoilsOnlyItsWindow) {
  Tensor image = reference::tensor_of(flat_array({300, 140}, 1));
  image.values[150 * 140 + 3] = 1e20;
  expect_reference(array_of(image), flat_array({127, 127}, 1), {.normalize = true});
}

TEST_P(Separable, AFillBeyondFloat32IsInfinite) {
  const auto out =
      values_of(result_of(flat_array({30, 70}, 1), array_of({{2, 2}, {1, -1, 2, -2}}), {.fill = 1e39}));
  EXPECT_EQ(std::ranges::count_if(out, [](double value) { return !std::isfinite(value); }), 30 + 70 - 1);
}

TEST_P(Separable, ANearlySeparableKernelIsNotTakenForOne) {
  Tensor kernel = outer_product({4, 5});
  kernel.values[7] += 1e-4;
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "not a product", [&] {
    (void)result_of(flat_array({30, 70}, 1), array_of(kernel));
  }));
}

TEST_P(Separable, AnAdjointKeepsTheFactorsOfItsPlan) {
  // Within the tolerance as seen from the first 1, and outside it as seen from the second.
  const Array kernel = array_of({{2, 3}, {1, 0.5, 1, 0.5, 0.25, 0.500001}});
  const Array image = flat_array({30, 70}, 1);
  ConvolutionPlan plan(image, kernel, on_target({.correlate = true}));
  EXPECT_TRUE(within_bound(plan.adjoint(image),
                           reference::adjoint(image, image.shape(), kernel, {.correlate = true})));
}

}  // namespace
}  // namespace faltung::test
