/// The three rules of accuracy where a result is made of several convolutions: complex data, the adjoint,
/// tiles and separable passes.

#include <algorithm>
#include <cmath>

#include "conformance/complex_values.hpp"
#include "conformance/hard_data.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(ComposedPixels);

struct SeparablePixels : OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(Every, SeparablePixels, testing::ValuesIn(separable_targets()),
                         testing::PrintToStringParamName());

const Shape image_shape{140, 300};
const Shape kernel_shape{13, 13};

Array image_of(const std::string& scene, std::uint64_t seed = 1) {
  return array_of(painted(image_shape, scene_named(scene), seed));
}

Array complex_of(const Array& real, const Array& imaginary) {
  Array array(complex64, real.shape());
  std::ranges::transform(values_of(real), values_of(imaginary), array.data<std::complex<float>>(),
                         [](double a, double b) { return std::complex<float>(std::complex(a, b)); });
  return array;
}

Array moduli_of(const Array& array) {
  Tensor moduli{array.shape(), {}};
  for (const auto& value : complex_values_of(array)) moduli.values.push_back(std::abs(value));
  return array_of(moduli);
}

/// Errors and magnitudes are moduli.
void expect_complex_pixels(const Array& out, const Array& image, const Array& kernel) {
  const auto term = [&](int image_part, int kernel_part) {
    return reference::convolve(array_of(reference::tensor_of(part_of(image, image_part))),
                               part_of(kernel, kernel_part))
        .exact.values;
  };
  const std::array terms{term(0, 0), term(1, 1), term(0, 1), term(1, 0)};
  const auto bounds = reference::convolve(moduli_of(image), moduli_of(kernel)).pixels;
  const auto actual = complex_values_of(out);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::complex exact(terms[0][i] - terms[1][i], terms[2][i] + terms[3][i]);
    if (!std::isfinite(std::abs(exact))) {
      ASSERT_FALSE(std::isfinite(actual[i].real()) || std::isfinite(actual[i].imag())) << "output " << i;
      continue;
    }
    const double limit =
        bounds[i].signs == reference::all_zero ? 0 : bounds[i].error + 2 * bounds[i].underflow;
    ASSERT_LE(std::abs(actual[i] - exact), limit)
        << "output " << i << " is " << actual[i] << " for " << exact;
  }
}

TEST_P(ComposedPixels, HoldForComplexData) {
  const Array kernel = complex_of(kernel_named("bell", kernel_shape), kernel_named("ripple", kernel_shape));
  for (const auto& [real, imaginary] :
       {std::pair("stars", "sparse"), {"mask", "sparse"}, {"blob", "negative decay"}, {"terraces", "tiny"}}) {
    SCOPED_TRACE(testing::Message() << real << " and " << imaginary);
    const Array image = complex_of(image_of(real), image_of(imaginary, 2));
    expect_complex_pixels(result_of(image, kernel), image, kernel);
  }
}

TEST_P(ComposedPixels, HoldForComplexVolumes) {
  const Shape shape{5, 70, 200};
  const Shape taps{3, 4, 5};
  const Array kernel = complex_of(kernel_named("bell", taps), kernel_named("ripple", taps));
  const Painter noise = [](Site& site) { return site.noise(); };
  const Painter zeros = [](Site&) { return 0.0; };
  // Direct sums mend its outputs in whole tiles, which reach into blocks that one transform has finished.
  const Painter infinite_column = [](Site& site) { return site.x == 50 && site.y == 55 ? INFINITY : 0.0; };
  for (const auto& [real, imaginary] : {std::pair(noise, noise),
                                        {scene_named("stars"), scene_named("sparse")},
                                        {zeros, noise},
                                        {noise, with_gaps(noise, scene_named("infinities among gaps"))},
                                        {with_gaps(noise, infinite_column), noise},
                                        {scene_named("mask"), scene_named("sparse")},
                                        {scene_named("blob"), scene_named("negative decay")}}) {
    const Array image = complex_of(array_of(painted(shape, real)), array_of(painted(shape, imaginary, 2)));
    expect_complex_pixels(result_of(image, kernel), image, kernel);
  }
}

TEST_P(ComposedPixels, HoldInTheAdjoint) {
  const std::vector<std::string> scenes{"stars", "mask", "blob", "bright corners", "sparse and wide"};
  const Array kernel = kernel_named("bell", {4, 6});
  const Array pattern(float32, image_shape, device());
  std::size_t turn = 0;
  for (const Mode mode : {Mode::same, Mode::full, Mode::valid}) {
    for (const Extension& extension : extensions()) {
      const std::string& scene = scenes[turn++ % scenes.size()];
      SCOPED_TRACE(scene + ", " + extension.name + " in mode " + std::to_string(static_cast<int>(mode)));
      const ConvolutionOptions options{.mode = mode, .boundary = extension.boundary, .fill = extension.fill};
      ConvolutionPlan plan(pattern, kernel, on_target(options));
      const Array input = array_of(painted(plan.output_shape(), scene_named(scene), turn));
      EXPECT_TRUE(within_bound(plan.adjoint(copy_to(input, device())),
                               reference::adjoint(input, image_shape, kernel, options)));
    }
  }
}

TEST_P(ComposedPixels, HoldInTiles) {
  const Array kernel = kernel_named("bell", kernel_shape);
  const std::vector<Extension> all = extensions();
  std::size_t turn = 0;
  for (const NanPolicy nan : {NanPolicy::propagate, NanPolicy::interpolate}) {
    for (const std::string scene : {"stars", "mask", "blob"}) {
      const Extension& extension = all.at(turn++);
      SCOPED_TRACE(scene + ", " + extension.name);
      const Array image =
          array_of(painted({301, 403}, with_gaps(scene_named(scene), scene_named("square gaps"))));
      auto options = on_target({.boundary = extension.boundary, .fill = extension.fill, .nan = nan});
      options.memory_limit = least_limit(image, kernel, options) + 400'000;
      int reports = 0;
      options.on_progress = [&](double) { return ++reports > 0; };
      EXPECT_TRUE(
          within_bound(convolve(image, kernel, options), reference::convolve(image, kernel, options)));
      EXPECT_GT(reports, 2) << "one tile did it all";
    }
  }
}

/// Gaussians whose faintest taps, under 1e-9 of the peak, are changed by `factor`. They differ from an outer
/// product by less than rounding does, but not in their zeros and signs.
Array nearly_separable(double factor) {
  return kernel_of({31, 31}, [=](Site& site) {
    const double tap = std::exp(-14 * site.squared_radius());
    return tap < 1e-9 ? factor * tap : tap;
  });
}

TEST_P(ComposedPixels, HoldUnderANearlySeparableKernel) {
  for (const double factor : {0, -1})
    expect_reference(array_of(painted({150, 270}, scene_named("sparse"))), nearly_separable(factor));
}

TEST_P(SeparablePixels, ANearlySeparableKernelIsRefusedOrKeepsItsZerosAndSigns) {
  const Array image = image_of("sparse");
  for (const double factor : {0, -1}) {
    const Array kernel = nearly_separable(factor);
    try {
      EXPECT_TRUE(within_bound(result_of(image, kernel), reference::convolve(image, kernel))) << factor;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::unsupported) << error.what();
    }
  }
}

TEST_P(SeparablePixels, HoldOnHardData) {
  const Painter derivative = [](Site& s) { return (s.x - 15) * std::exp(-8 * s.squared_radius()); };
  const std::vector kernels{kernel_named("gaussian", {31, 31}), kernel_of({31, 31}, derivative)};
  const std::vector<Extension> all = extensions();
  std::size_t turn = 0;
  for (const Scene& scene : hard_scenes(float32)) {
    const Extension& extension = all[turn / 2 % all.size()];
    SCOPED_TRACE(scene.name + ", " + extension.name);
    expect_reference(array_of(painted(image_shape, scene.painter)), kernels[turn++ % 2],
                     {.boundary = extension.boundary, .fill = extension.fill});
  }
}

TEST_P(SeparablePixels, HoldUnderAKernelLongEnoughForTransforms) {
  // An emulated GPU compiles slowly, and already has the programs for the square.
  const bool is_emulated = device() != "cpu" && !is_gpu();
  const Shape image = is_emulated ? Shape{300, 140} : Shape{6, 3000};
  const Array kernel = kernel_named("gaussian", is_emulated ? Shape{127, 127} : Shape{3, 513});
  for (const std::string scene : {"stars", "mask", "blob"}) {
    SCOPED_TRACE(scene);
    expect_reference(array_of(painted(image, scene_named(scene))), kernel);
  }
}

TEST_P(SeparablePixels, HoldInAndBesideGaps) {
  const std::vector<Painter> scenes{&Site::uniform, scene_named("stars"), scene_named("mask")};
  std::vector<Extension> all = extensions();
  all.push_back({"missing", Boundary::constant, NAN});
  std::size_t turn = 0;
  for (const NanPolicy nan : {NanPolicy::propagate, NanPolicy::interpolate}) {
    for (const Scene& gaps : gap_patterns()) {
      const Extension& extension = all[++turn % all.size()];
      SCOPED_TRACE(gaps.name + ", " + extension.name);
      const Painter painter = with_gaps(scenes[turn % scenes.size()], gaps.painter);
      const ConvolutionOptions options{.boundary = extension.boundary, .fill = extension.fill, .nan = nan};
      expect_reference(array_of(painted(image_shape, painter)), kernel_named("gaussian", {31, 31}), options);
      expect_reference(array_of(painted({12, 30, 70}, painter), float64), kernel_named("gaussian", {3, 4, 5}),
                       options);
    }
  }
}

}  // namespace
}  // namespace faltung::test
