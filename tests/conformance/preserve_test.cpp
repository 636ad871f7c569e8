/// `preserve` gives what `interpolate` does, with NaN wherever the sample is NaN.

#include <cmath>

#include "conformance/hard_data.hpp"
#include "support/devices.hpp"
#include "target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Preservation);
FALTUNG_SUITE_ON_EACH_TARGET(SanitizedPreservation);

/// Values from 10 to 90, and NaN of either sign at the first, the last and every `period`-th sample.
Array with_gaps(const Shape& shape, std::int64_t period, ElementType type = float32) {
  Tensor image = reference::tensor_of(random_array(float32, shape));
  for (std::int64_t index = 0; index < std::ssize(image.values); ++index) {
    double& value = image.values[index];
    value = index % period == 0 ? std::copysign(NAN, value) : 50 + 40 * value;
  }
  image.values.back() = NAN;
  return array_of(image, type);
}

Array kernel() {
  return array_of({{3, 3}, {0.0625, 0.125, 0.0625, 0.125, 0.1875, 0.125, 0.0625, 0.125, 0.125}});
}

/// `limit` allows for another plan's rounding.
void expect_preserved(const ConstView& out, const ConstView& image, const ConstView& interpolated,
                      double limit) {
  const std::vector<double> samples = values_of(image);
  const std::vector<double> expected = values_of(interpolated);
  const std::vector<double> actual = values_of(out);
  const double gap = reference::nearest_value(NAN, out.type());
  ASSERT_EQ(actual.size(), samples.size());
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (std::isnan(samples[index])) {
      ASSERT_TRUE(std::isnan(gap) ? std::isnan(actual[index]) : actual[index] == 0) << "output " << index;
    } else {
      ASSERT_NEAR(actual[index], expected[index], limit) << "output " << index;
    }
  }
}

void expect_preserved(const ConstView& image, ConvolutionOptions options, const Placement& placement = {},
                      double limit = 0, const Array& taps = kernel()) {
  SCOPED_TRACE(placement.name);
  const std::string home = placement.on_host ? "cpu" : options.device;
  const GuardedArray input(image, placement.image, home);
  options.nan = NanPolicy::preserve;
  ConvolutionPlan plan(input.view(), taps, options);
  const GuardedArray out(plan.output_type(), plan.output_shape(), placement.out, home);
  plan.run(input.view(), out.view());
  synchronize(options.device);
  options.nan = NanPolicy::interpolate;
  options.memory_limit = 0;
  expect_preserved(out.elements(), image, convolve(input.view(), taps, options), limit);
  EXPECT_TRUE(out.guards_intact());
}

TEST_P(SanitizedPreservation, PutsGapsBack) { expect_preserved(with_gaps({20, 37}, 41), on_target()); }

TEST_P(Preservation, WorksOnEveryPlacement) {
  for (const Placement& placement : placements())
    expect_preserved(with_gaps({2, 190, 301}, 197), on_target({.boundary = Boundary::reflect}), placement);
}

/// Hard tiles are stored by other kernels than easy ones, and some of them twice.
TEST_P(Preservation, HoldsOnHardData) {
  for (const std::string scene : {"stars", "mask", "blob"}) {
    SCOPED_TRACE(scene);
    Tensor image = painted({2, 190, 301}, scene_named(scene));
    for (std::size_t index = 0; index < image.values.size(); ++index) {
      const bool in_wide_gap = index / 301 % 190 < 70 && index % 301 > 150;
      if (in_wide_gap || index % 197 == 0) image.values[index] = NAN;
    }
    expect_preserved(array_of(image), on_target({.boundary = Boundary::reflect}));
  }
}

TEST_P(Preservation, InfinityIsNoGap) {
  Tensor image = reference::tensor_of(flat_array({20, 37}, 1));
  image.values[300] = -std::numeric_limits<double>::infinity();
  EXPECT_EQ(values_of(result_of(array_of(image), kernel(), {.nan = NanPolicy::preserve}))[300],
            image.values[300]);
}

/// All methods share one store, and each origin and pair of types costs a compile.
class PreservationOnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  static ConvolutionOptions direct(std::optional<ElementType> result = {}) {
    return {.dtype = result, .method = "direct", .device = GetParam()};
  }
};

INSTANTIATE_TEST_SUITE_P(Every, PreservationOnEachDevice, testing::ValuesIn(devices_under_test()),
                         [](const auto& test) { return as_test_name(test.param); });

TEST_P(PreservationOnEachDevice, GapsStayWhereTheyAreWhateverTheOrigin) {
  ConvolutionOptions options = direct();
  options.fill = NAN;
  options.origin = {1, -1};
  expect_preserved(with_gaps({2, 290, 301}, 197), options);
  options.memory_limit = 1 << 20;
  expect_preserved(with_gaps({2, 290, 301}, 197), options, {"in tiles", true}, 1e-3);
}

TEST_P(PreservationOnEachDevice, HoldsUnderSeparablePassesOverAVolume) {
  const ConvolutionOptions options{.method = "separable", .device = GetParam()};
  expect_preserved(with_gaps({7, 20, 37}, 41), options, {}, 0, kernel_named("gaussian", {3, 3, 3}));
}

TEST_P(PreservationOnEachDevice, KeepsTheGapsOfEachColour) {
  ConvolutionOptions options = direct();
  options.axes = {0, 1};
  expect_preserved(with_gaps({20, 601, 3}, 41), options);
}

TEST_P(PreservationOnEachDevice, ServesEverySizeOfSampleAndResult) {
  expect_preserved(with_gaps({20, 37}, 41, float16), direct(uint8));
  expect_preserved(with_gaps({20, 37}, 41), direct(float16));
  if (!find_device_info(GetParam()).value().has_float64) return;
  expect_preserved(with_gaps({20, 37}, 41, float64), direct(float32));
  expect_preserved(with_gaps({20, 37}, 41), direct(float64));
}

TEST_P(PreservationOnEachDevice, LeavesAnIntegerImageAsInterpolationDoes) {
  ConvolutionOptions options = direct();
  options.fill = NAN;
  expect_preserved(random_array(uint16, {20, 37}), options);
}

TEST(Preserve, NeedsModeSameAndHasNoAdjoint) {
  const Array image = flat_array({20, 37}, 1);
  for (const Mode mode : {Mode::full, Mode::valid}) {
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "needs mode same", [&] {
      ConvolutionPlan(image, kernel(), {.mode = mode, .nan = NanPolicy::preserve});
    }));
  }
  ConvolutionPlan plan(image, kernel(), {.nan = NanPolicy::preserve, .device = "cpu"});
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "no adjoint", [&] { (void)plan.adjoint(image); }));
}

}  // namespace
}  // namespace faltung::test
