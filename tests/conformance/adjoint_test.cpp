#include "complex_values.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Adjoint);
FALTUNG_SUITE_ON_EACH_TARGET(SanitizedAdjoint);

std::complex<double> inner_product(const ConstView& first, const ConstView& second) {
  const auto a = complex_values_of(first);
  const auto b = complex_values_of(second);
  std::complex<double> sum = 0;
  for (std::size_t index = 0; index < a.size(); ++index) sum += a[index] * std::conj(b.at(index));
  return sum;
}

/// <plan(x), y> = <x, adjoint(y)>. With random data, one misplaced sample is far outside the limit.
void expect_adjoint(const std::string& home, const Shape& shape, const ConstView& kernel,
                    const ConvolutionOptions& options, ElementType type = float32) {
  const Array x = copy_to(random_array(type, shape), home);
  ConvolutionPlan plan(x, kernel, options);
  const Array y = copy_to(random_array(plan.output_type(), plan.output_shape(), 3), home);
  const Array forward = plan.run(x);
  const Array back = plan.adjoint(y);
  ASSERT_EQ(back.shape(), shape);
  const double scale = std::sqrt(std::abs(inner_product(forward, forward) * inner_product(y, y)));
  EXPECT_LE(std::abs(inner_product(forward, y) - inner_product(x, back)), 1e-6 * scale);
}

TEST_P(SanitizedAdjoint, FoldsItsMargins) {
  expect_adjoint(device(), {9, 20}, random_array(float32, {3, 3}, 2),
                 on_target({.boundary = Boundary::reflect}));
}

TEST_P(Adjoint, HoldsForAnEvenKernelInEveryModeAndBoundary) {
  for (const Mode mode : {Mode::same, Mode::full, Mode::valid}) {
    for (const Extension& extension : extensions()) {
      SCOPED_TRACE(extension.name + " in mode " + std::to_string(static_cast<int>(mode)));
      expect_adjoint(device(), {2, 19, 23}, random_array(float32, {4, 4}, 2),
                     on_target({.mode = mode, .boundary = extension.boundary}));
    }
  }
}

TEST_P(Adjoint, HoldsWhereTheBoundaryFoldsSeveralTimes) {
  for (const Extension& extension : extensions()) {
    SCOPED_TRACE(extension.name);
    expect_adjoint("cpu", {2, 2}, random_array(float32, {4, 4}, 2),
                   on_target({.mode = Mode::full, .boundary = extension.boundary}));
  }
}

TEST_P(Adjoint, HoldsForAShiftedCorrelationOfAVolume) {
  expect_adjoint(device(), {5, 19, 23}, random_array(float32, {3, 3, 3}, 2),
                 on_target({.boundary = Boundary::wrap, .origin = {1, -1, 0}, .correlate = true}));
}

TEST_P(Adjoint, ConjugatesAComplexKernel) {
  expect_adjoint(device(), {19, 23}, random_array(complex64, {3, 3}, 2),
                 on_target({.boundary = Boundary::nearest}), complex64);
}

TEST_P(Adjoint, LeavesTheFillOut) {
  const Array zeros = flat_array({19, 23}, 0);
  ConvolutionPlan plan(zeros, random_array(float32, {3, 3}), on_target({.fill = 7}));
  EXPECT_EQ(values_of(plan.adjoint(zeros)), values_of(zeros));
}

}  // namespace
}  // namespace faltung::test
