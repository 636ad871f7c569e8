/// Plans whose taps change, from the host and from the device.

#include <cmath>

#include "conformance/complex_values.hpp"
#include "conformance/stacks.hpp"

namespace faltung::test {
namespace {

const Shape taps{5, 5};

FALTUNG_SUITE_ON_EACH_TARGET(NewTaps);
FALTUNG_SUITE_ON_EACH_TARGET(SanitizedNewTaps);

struct NewSeparableTaps : OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(Every, NewSeparableTaps, testing::ValuesIn(separable_targets()),
                         testing::PrintToStringParamName());

Array scaled(const std::string& name, double scale, const Shape& shape = taps) {
  Tensor kernel = reference::tensor_of(kernel_named(name, shape));
  for (double& tap : kernel.values) tap *= scale;
  return array_of(kernel);
}

Array hard_image(const Shape& shape = {70, 150}) {
  return array_of(painted(shape, scene_named("stars of every size")));
}

bool none_is_finite(const ConstView& view) {
  return std::ranges::none_of(values_of(view), [](double value) { return std::isfinite(value); });
}

TEST_P(SanitizedNewTaps, FromTheDeviceAreNormalised) {
  const Array image = array_of(painted({12, 40}, scene_named("crowded stars")));
  const ConvolutionOptions options{.normalize = true};
  ConvolutionPlan plan(copy_to(image, device()), copy_to(scaled("box", 1), device()), on_target(options));
  const Array kernel = scaled("bell", 3);
  plan.set_kernel(copy_to(kernel, device()));
  EXPECT_TRUE(within_bound(plan.run(copy_to(image, device())), reference::convolve(image, kernel, options)));
}

TEST_P(NewTaps, KeepTheRulesWhereverTheyLie) {
  const Array image = hard_image();
  const Array input = copy_to(image, device());
  const ConvolutionOptions options{.boundary = Boundary::reflect, .origin = {1, 0}};
  ConvolutionPlan plan(input, scaled("gaussian", 1), on_target(options));
  int turn = 0;
  for (const char* name : {"bell", "random", "box", "disk", "delta", "negative", "gaussian"}) {
    SCOPED_TRACE(name);
    const Array kernel = scaled(name, std::pow(1e5, turn % 5 - 3));
    plan.set_kernel(turn++ % 3 == 2 ? kernel : copy_to(kernel, device()));
    // The first run and the later ones make the spectra for hard tiles in different ways.
    const reference::Expectation expected = reference::convolve(image, kernel, options);
    for (int run = 0; run < 1 + turn % 3; ++run) EXPECT_TRUE(within_bound(plan.run(input), expected));
    if (turn % 2 == 0) {
      EXPECT_TRUE(
          within_bound(plan.adjoint(input), reference::adjoint(image, image.shape(), kernel, options)));
    }
  }
}

TEST_P(NewTaps, MayHaveAnyTypeAndStrides) {
  const Array image = hard_image({150, 70});
  const ConvolutionOptions options{.axes = {1, 0}, .correlate = true};
  const Shape shape{12, 11};
  ConvolutionPlan plan(copy_to(image, device()), scaled("bell", 1, shape), on_target(options));
  const Array stored = random_array(int16, {11, 24});
  for (const Array& memory : {stored, copy_to(stored, device())}) {
    plan.set_kernel(ConstView(memory.address(), int16, shape, {4, 48}));
    EXPECT_TRUE(within_bound(
        plan.run(copy_to(image, device())),
        reference::convolve(image, ConstView(stored.address(), int16, shape, {4, 48}), options)));
  }
}

TEST_P(NewTaps, OfAStackOnTheDeviceInterpolate) {
  const Array image =
      items_of({3}, {70, 90}, {with_gaps(scene_named("half zeros"), scene_named("square gaps"))});
  const Array input = copy_to(image, device());
  for (const bool normalize : {false, true}) {
    const ConvolutionOptions options{.axes = {1, 2}, .normalize = normalize, .nan = NanPolicy::preserve};
    ConvolutionPlan plan(input, copy_to(flat_array({3, 5, 5}, 1), device()), on_target(options));
    const Array kernels = array_of(reference::tensor_of(stack_of({3}, taps, {"bell", "disk", "negative"})));
    plan.set_kernel(copy_to(kernels, device()));
    EXPECT_TRUE(each_within_bound(plan.run(input), image, kernels, options));
  }
}

TEST_P(NewTaps, OnTheDeviceMayBeComplex) {
  const Array image = copy_to(random_array(complex64, {19, 23}), device());
  Array kernel = random_array(complex64, taps, 2);
  kernel.data<std::complex<float>>()[7] += 9;
  const ConvolutionOptions options = on_target({.correlate = true, .normalize = true});
  ConvolutionPlan plan(image, copy_to(random_array(complex64, taps, 5), device()), options);
  for (const Array& next : {kernel, scaled("bell", 2)}) {
    plan.set_kernel(copy_to(next, device()));
    ConvolutionPlan fresh(image, next, options);
    for (const auto& [actual, expected] : {std::pair(plan.run(image), fresh.run(image)),
                                           std::pair(plan.adjoint(image), fresh.adjoint(image))}) {
      const auto values = complex_values_of(actual);
      for (std::size_t pixel = 0; const std::complex<double> value : complex_values_of(expected))
        ASSERT_LE(std::abs(values[pixel++] - value), 1e-5);
    }
  }
}

TEST_P(NewTaps, ThatTheHostWouldRefuseGiveNoFiniteResultOnADevice) {
  if (device() == "cpu") GTEST_SKIP() << "the CPU's taps are the host's";
  const Array image = hard_image();
  const Array input = copy_to(image, device());
  ConvolutionPlan plan(input, scaled("bell", 1), on_target());
  for (const float bad : {NAN, INFINITY}) {
    Array kernel = scaled("bell", 1);
    kernel.data<float>()[3] = bad;
    plan.set_kernel(copy_to(kernel, device()));
    EXPECT_TRUE(none_is_finite(plan.run(input)));
  }
  plan.set_kernel(copy_to(scaled("disk", 1), device()));
  EXPECT_TRUE(within_bound(plan.run(input), reference::convolve(image, scaled("disk", 1))));
  Array cancelling = flat_array(taps, -1);
  cancelling.data<float>()[12] = 24.01F;
  EXPECT_TRUE(none_is_finite(convolve(input, copy_to(cancelling, device()), on_target({.normalize = true}))));
}

TEST_P(NewTaps, ThatAreRefusedLeaveTheOldOnes) {
  const Array image = random_array(float32, {19, 23});
  const Array kernel = scaled("bell", 1);
  ConvolutionPlan plan(copy_to(image, device()), kernel, on_target());
  const auto refuses = [&](const ConstView& next, std::string_view cause) {
    return fails_with(ErrorKind::invalid_argument, cause, [&] { plan.set_kernel(next); });
  };
  EXPECT_TRUE(refuses(flat_array({5, 4}, 1), "is 5 x 4, but the plan is for one of 5 x 5"));
  EXPECT_TRUE(refuses(flat_array(taps, NAN), "finite"));
  EXPECT_TRUE(refuses(random_array(complex64, taps), "for a real one"));
  EXPECT_TRUE(within_bound(plan.run(copy_to(image, device())), reference::convolve(image, kernel)));
  EXPECT_TRUE(
      within_bound(plan.adjoint(copy_to(image, device())), reference::adjoint(image, image.shape(), kernel)));
}

TEST_P(NewSeparableTaps, BringTheirOwnFillAndMustStaySeparable) {
  const Array image = random_array(float32, {19, 23});
  const ConvolutionOptions options{.fill = 3};
  ConvolutionPlan plan(copy_to(image, device()), scaled("gaussian", 1), on_target(options));
  Tensor signs{taps, {}};
  for (int row = 1; row <= 5; ++row) {
    for (int column = -3; column < 2; ++column) signs.values.push_back(column * row);
  }
  plan.set_kernel(array_of(signs));
  EXPECT_TRUE(
      fails_with(ErrorKind::unsupported, "not a product", [&] { plan.set_kernel(scaled("disk", 1)); }));
  EXPECT_TRUE(
      within_bound(plan.run(copy_to(image, device())), reference::convolve(image, array_of(signs), options)));
}

}  // namespace
}  // namespace faltung::test
