/// The gradient in the kernel, against sums that are written out from the definition.

#include <cstring>

#include "conformance/complex_values.hpp"
#include "ops/convolve/problem.hpp"

namespace faltung::test {
namespace {

using Complex = std::complex<double>;

/// A problem whose filtered axes come last. The kernels of a
/// stack take the items in turn.
struct Case {
  Shape batch, image, stack, taps;
  ConvolutionOptions options = {};
  ElementType type = float32;
  ElementType kernel_type = float32;
};

Shape joined(Shape first, const Shape& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

/// The sample that a tap meets for an output, by their flat indices, or -1 for the fill value.
std::int64_t sample_met(const Case& given, const Shape& outputs, std::int64_t output, std::int64_t tap) {
  const ConvolutionOptions& options = given.options;
  std::int64_t index = 0;
  std::int64_t stride = 1;
  for (std::size_t axis = outputs.size(); axis-- > 0;) {
    const std::int64_t taps = given.taps[axis];
    const std::int64_t i = output % outputs[axis];
    const std::int64_t j = tap % taps;
    const std::int64_t centre = options.mode == Mode::same
                                    ? taps / 2 + (options.origin.empty() ? 0 : options.origin[axis])
                                : (options.mode == Mode::full) == options.correlate ? taps - 1
                                                                                    : 0;
    const std::int64_t folded =
        convolution::fold_index(options.correlate ? i - centre + j : i + centre - j, given.image[axis],
                                options.boundary.value_or(Boundary::constant));
    if (folded < 0) return -1;
    index += folded * stride;
    stride *= given.image[axis];
    output /= outputs[axis];
    tap /= taps;
  }
  return index;
}

std::vector<Target> direct_and_fft() {
  std::vector<Target> all = targets();
  std::erase_if(all,
                [](const Target& target) { return target.method != "direct" && target.method != "fft"; });
  return all;
}

class KernelGradients : public OnEachTarget {
 protected:
  [[nodiscard]] std::vector<Complex> gradient_of(const ConstView& image, const ConstView& kernel,
                                                 const ConstView& cotangent,
                                                 const ConvolutionOptions& options) const {
    const Array x = copy_to(image, device());
    const Array g = copy_to(cotangent, device());
    ConvolutionPlan plan(x, kernel, on_target(options));
    const Array out = copy_to(random_array(plan.output_type(), kernel.shape()), device());
    plan.kernel_gradient(x, g, out);
    const std::vector<Complex> first = complex_values_of(out);
    plan.kernel_gradient(x, g, out);
    const std::vector<Complex> second = complex_values_of(out);
    EXPECT_EQ(std::memcmp(first.data(), second.data(), first.size() * sizeof(Complex)), 0);
    return second;
  }

  void expect_sums(Case given, std::optional<std::int64_t> gap = {}) const {
    SCOPED_TRACE(testing::PrintToString(given.image) + " by " + testing::PrintToString(given.taps));
    const auto rank = std::ssize(given.taps);
    for (int axis = -static_cast<int>(rank); axis < 0; ++axis) given.options.axes.push_back(axis);
    const Array image = random_array(given.type, joined(given.batch, given.image));
    if (gap) image.data<float>()[*gap] = std::numeric_limits<float>::quiet_NaN();
    const Array kernel = random_array(given.kernel_type, joined(given.stack, given.taps), 2);
    ConvolutionOptions on_cpu = given.options;
    on_cpu.device = "cpu";
    const ConvolutionPlan pattern(image, kernel, on_cpu);
    const Array cotangent = random_array(pattern.output_type(), pattern.output_shape(), 3);
    const Shape outputs(cotangent.shape().end() - rank, cotangent.shape().end());

    const std::vector<Complex> x = complex_values_of(image);
    const std::vector<Complex> g = complex_values_of(cotangent);
    const std::int64_t taps = count_of(given.taps);
    const std::int64_t per_item = count_of(outputs);
    std::vector<Complex> sums(kernel.size());
    std::vector<double> scales(kernel.size());
    for (std::int64_t output = 0; output < std::ssize(g); ++output) {
      const std::int64_t item = output / per_item;
      const std::int64_t first_sample =
          item / (std::ssize(g) / per_item / count_of(given.batch)) * count_of(given.image);
      const std::int64_t first_tap = item % count_of(given.stack) * taps;
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const std::int64_t met = sample_met(given, outputs, output % per_item, tap);
        const Complex term = g[output] * std::conj(met < 0 ? given.options.fill : x[first_sample + met]);
        sums[first_tap + tap] += given.options.correlate ? std::conj(term) : term;
        scales[first_tap + tap] += std::abs(term.real()) + std::abs(term.imag());
      }
    }
    const std::vector<Complex> found = gradient_of(image, kernel, cotangent, given.options);
    for (std::size_t tap = 0; tap < sums.size(); ++tap) {
      ASSERT_EQ(std::isnan(found[tap].real()), std::isnan(scales[tap])) << tap;
      if (std::isnan(scales[tap])) continue;
      ASSERT_LE(std::abs(found[tap] - sums[tap]), (given.type == float64 ? 1e-14 : 2e-6) * scales[tap])
          << tap;
    }
  }
};

struct SanitizedKernelGradients : KernelGradients {};
struct DirectKernelGradients : KernelGradients {};

std::vector<Target> direct_only() {
  std::vector<Target> all = direct_and_fft();
  std::erase_if(all, [](const Target& target) { return target.method != "direct"; });
  return all;
}

INSTANTIATE_TEST_SUITE_P(Every, KernelGradients, testing::ValuesIn(direct_and_fft()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Every, DirectKernelGradients, testing::ValuesIn(direct_only()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Every, SanitizedKernelGradients, testing::ValuesIn(direct_only()),
                         testing::PrintToStringParamName());

TEST_P(SanitizedKernelGradients, OfAStack) {
  expect_sums({{2, 2}, {9, 21}, {2}, {5, 5}, {.boundary = Boundary::reflect}});
}

TEST_P(KernelGradients, FollowEveryBoundary) {
  bool correlate = false;
  for (const Extension& extension : extensions()) {
    correlate = !correlate;
    expect_sums({{2},
                 {41, 50},
                 {2},
                 {5, 5},
                 {.boundary = extension.boundary, .fill = extension.fill, .correlate = correlate}});
  }
}

TEST_P(KernelGradients, AreSummedOverTheItemsThatShareAKernel) {
  expect_sums({{2, 3}, {41, 50}, {3}, {5, 5}});
  expect_sums({{2, 1}, {41, 50}, {3}, {5, 5}});
}

TEST_P(KernelGradients, DoNotDependOnStrides) {
  const Array kernels = random_array(float32, {3, 1, 5, 5});
  const Array image = copy_to(random_array(float32, {2, 3, 2, 41, 50}), device());
  // Items that no one stride reaches, which takes several launches for each kernel.
  const Array storage = copy_to(random_array(float32, {2, 3, 2, 41, 50}, 2), device());
  Strides strides = storage.strides();
  strides[1] = 0;
  const ConstView cotangent(storage.address(), float32, storage.shape(), strides);
  const ConvolutionOptions options{.axes = {3, 4}};
  const Array out = copy_to(kernels, device());
  ConvolutionPlan(image, kernels, on_target(options)).kernel_gradient(image, cotangent, out);
  const std::vector<double> found = values_of(out);
  const std::vector<double> x = values_of(image);
  const std::vector<double> g = values_of(cotangent);
  std::vector<double> at_centres(3);
  for (std::size_t index = 0; index < x.size(); ++index) at_centres[index / 4100 % 3] += x[index] * g[index];
  for (std::size_t kernel = 0; kernel < 3; ++kernel)
    EXPECT_NEAR(found[25 * kernel + 12], at_centres[kernel], 1e-3);
}

TEST_P(DirectKernelGradients, MayBeComplex) {
  for (const bool correlate : {false, true}) {
    const ConvolutionOptions options{.fill = 2, .correlate = correlate};
    expect_sums({{2}, {41, 50}, {}, {5, 5}, options, complex64, complex64});
    expect_sums({{2}, {41, 50}, {}, {5, 5}, options, float32, complex64});
  }
}

TEST_P(KernelGradients, AreSpoiledByACotangentThatIsNotFinite) {
  const Array cotangent = random_array(float32, {2, 41, 50});
  cotangent.data<float>()[77] = std::numeric_limits<float>::infinity();
  const std::vector<Complex> sums = gradient_of(
      random_array(float32, {2, 41, 50}), random_array(float32, {2, 5, 5}), cotangent, {.axes = {1, 2}});
  for (std::size_t tap = 0; tap < sums.size(); ++tap)
    EXPECT_EQ(std::isfinite(sums[tap].real()), tap >= 25) << tap;
}

TEST_P(DirectKernelGradients, FollowModesAndOriginsOverManyTiles) {
  expect_sums({{5}, {141, 203}, {}, {5, 5}, {.boundary = Boundary::wrap, .origin = {-2, 1}}});
  for (const bool correlate : {false, true}) {
    expect_sums({{}, {70, 67}, {}, {5, 5}, {.mode = Mode::full, .fill = 1, .correlate = correlate}});
    expect_sums({{}, {70, 67}, {}, {5, 5}, {.mode = Mode::valid, .correlate = correlate}});
  }
}

TEST_P(DirectKernelGradients, AreNotANumberOnlyForTapsThatMeetOne) {
  expect_sums({{}, {41, 50}, {}, {5, 5}, {.mode = Mode::valid}}, 40 * 50 + 48);
}

TEST_P(DirectKernelGradients, TakeLinesVolumesLargeKernelsAndOtherTypes) {
  expect_sums({{}, {5000}, {}, {50}, {.boundary = Boundary::mirror}, float64});
  expect_sums({{2}, {6, 20, 40}, {}, {3, 4, 5}, {.boundary = Boundary::nearest}, float16});
  expect_sums({{}, {30, 70}, {}, {35, 37}, {.boundary = Boundary::reflect}});
}

TEST_P(DirectKernelGradients, AreZeroForAnEmptyBatch) { expect_sums({{0}, {41, 50}, {}, {5, 5}}); }

TEST(KernelGradient, IsRefusedWhereTheKernelIsNormalised) {
  const Array image = flat_array({9}, 1);
  const Array kernel = flat_array({3}, 1);
  ConvolutionPlan plan(image, kernel, {.normalize = true, .device = "cpu"});
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "not linear in its kernel",
                         [&] { plan.kernel_gradient(image, image, kernel); }));
}

}  // namespace
}  // namespace faltung::test
