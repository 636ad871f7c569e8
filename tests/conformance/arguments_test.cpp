/// Bad arguments get a one-line error that names the cause, on every device.

#include <cmath>

#include "conformance/target.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

class Arguments : public testing::TestWithParam<std::string> {
 protected:
  static Array image(const Shape& shape = {8, 9}, ElementType type = float32) {
    return copy_to(random_array(type, shape), GetParam());
  }

  static Array kernel(const Shape& shape = {3, 3}) { return flat_array(shape, 1); }

  static testing::AssertionResult refused(std::string_view cause, const ConstView& taps,
                                          const ConvolutionOptions& options = {},
                                          ErrorKind kind = ErrorKind::invalid_argument) {
    return fails_with(kind, cause, [&] { (void)convolve(image(), taps, options); });
  }

  static testing::AssertionResult run_refused(std::string_view cause, const ConstView& input,
                                              const View& out) {
    ConvolutionPlan plan(image(), kernel(), {.method = "direct", .device = GetParam()});
    return fails_with(ErrorKind::invalid_argument, cause, [&] { plan.run(input, out); });
  }
};

INSTANTIATE_TEST_SUITE_P(Every, Arguments, testing::ValuesIn(devices_under_test()),
                         [](const auto& test) { return as_test_name(test.param); });

TEST_P(Arguments, KernelMustHaveOneToThreeAxesThatTheImageHas) {
  EXPECT_TRUE(refused("kernel", kernel({})));
  EXPECT_TRUE(refused("kernel", kernel({3, 3, 3})));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "kernel", [] {
    (void)convolve(image({4, 4, 4, 4}), kernel({2, 2, 2, 2}));
  }));
}

TEST_P(Arguments, KernelMustNotBeEmpty) { EXPECT_TRUE(refused("empty", kernel({0, 3}))); }

TEST_P(Arguments, KernelMustBeFinite) {
  EXPECT_TRUE(refused("finite", array_of({{3}, {1, NAN, 1}})));
  EXPECT_TRUE(refused("finite", array_of({{3}, {1, 1, -INFINITY}}, float64)));
  EXPECT_TRUE(refused("float32", array_of({{3}, {1, 1e300, 1}}, float64)));
}

TEST_P(Arguments, NormalizingNeedsANonZeroSum) {
  EXPECT_TRUE(refused("sum", array_of({{3}, {1, -2, 1}}), {.normalize = true}));
}

TEST_P(Arguments, OriginMustKeepTheCentreInTheKernel) {
  EXPECT_TRUE(refused("origin", kernel({4, 4}), {.origin = {2, 0}}));
  EXPECT_TRUE(refused("origin", kernel({4, 4}), {.origin = {0, -3}}));
  EXPECT_TRUE(refused("origin", kernel(), {.origin = {INT64_MAX}}));
  EXPECT_TRUE(refused("origin", kernel(), {.origin = {0, 0, 0}}));
}

TEST_P(Arguments, OriginNeedsModeSame) {
  EXPECT_TRUE(refused("origin", kernel(), {.mode = Mode::full, .origin = {1, 0}}));
  EXPECT_TRUE(refused("origin", kernel(), {.mode = Mode::valid, .origin = {-1}}));
}

TEST_P(Arguments, ValidNeedsAKernelThatFits) {
  EXPECT_TRUE(refused("valid", kernel({9, 3}), {.mode = Mode::valid}));
}

TEST_P(Arguments, AxesMustBeDistinctAxesOfTheImage) {
  EXPECT_TRUE(refused("ax", kernel(), {.axes = {0, 2}}));
  EXPECT_TRUE(refused("ax", kernel(), {.axes = {-3, 1}}));
  EXPECT_TRUE(refused("ax", kernel(), {.axes = {1, -1}}));
  EXPECT_TRUE(refused("ax", kernel(), {.axes = {0}}));
}

TEST_P(Arguments, NamesMustBeKnown) {
  EXPECT_TRUE(refused("winograd", kernel(), {.method = "winograd"}));
  EXPECT_TRUE(refused("abacus", kernel(), {.device = "abacus"}));
}

TEST_P(Arguments, RunNeedsThePlansShapesAndTypes) {
  EXPECT_TRUE(run_refused("9 x 8", image({9, 8}), image()));
  EXPECT_TRUE(run_refused("8 x 10", image(), image({8, 10})));
  EXPECT_TRUE(run_refused("int16", image({8, 9}, int16), image()));
  EXPECT_TRUE(run_refused("float64", image(), image({8, 9}, float64)));
}

TEST_P(Arguments, OutputElementsMustNotOverlapEachOther) {
  const Array row = image({9});
  EXPECT_TRUE(run_refused("", image(), View(row.address(), float32, {8, 9}, {0, 4})));
}

TEST(NamedTargets, NeverFallBackSilently) {
  const Array ones = flat_array({3, 3}, 1);
  const auto unsupported = [&](std::string_view cause, const ConvolutionOptions& options) {
    return fails_with(ErrorKind::unsupported, cause, [&] { (void)convolve(ones, ones, options); });
  };
  EXPECT_TRUE(unsupported("cuda:99", {.device = "cuda:99"}));
  EXPECT_TRUE(unsupported("opencl:99", {.device = "opencl:99"}));
  EXPECT_TRUE(unsupported("texture", {.method = "texture", .device = "cpu"}));
}

}  // namespace
}  // namespace faltung::test
