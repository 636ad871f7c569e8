/// What a convolution does unasked: which requests it refuses as doubtful, and the type of its sums.

#include <array>
#include <complex>

#include "support/devices.hpp"
#include "target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Defaults);

testing::AssertionResult refused(std::string_view cause, const Shape& image, const ConstView& kernel,
                                 const ConvolutionOptions& options = {}) {
  return fails_with(ErrorKind::invalid_argument, cause,
                    [&] { ConvolutionPlan(flat_array(image, 1), kernel, options); });
}

/// In the middle of a flat image of ones.
double middle_of(const Shape& image, const ConstView& kernel, ConvolutionOptions options = {}) {
  options.device = "cpu";
  options.boundary = Boundary::nearest;
  const std::vector<double> values = values_of(convolve(flat_array(image, 1), kernel, options));
  return values[values.size() / 2];
}

TEST(PossibleColour, IsRefusedWithTheAxesOfEachReading) {
  const Array kernel = flat_array({3, 3}, 1);
  EXPECT_TRUE(refused("give axes 0,1 to filter each colour, or axes 1,2 if", {32, 32, 3}, kernel));
  EXPECT_TRUE(refused("give axes 1,2 to filter each colour, or axes 2,3 if", {2, 5, 5, 4}, kernel));
  EXPECT_TRUE(refused("colour", {32, 32, 3}, kernel, {.memory_limit = 1 << 20}));
}

TEST(PossibleColour, NeedsUnnamedAxesTwoLongerOnesAndA2dKernel) {
  const Array kernel = flat_array({3, 3}, 1);
  for (const Shape& shape : {Shape{32, 3}, {3, 32, 3}, {32, 4, 4}, {32, 32, 2}, {32, 32, 5}})
    EXPECT_EQ(middle_of(shape, kernel), 9) << testing::PrintToString(shape);
  EXPECT_EQ(middle_of({32, 32, 3}, kernel, {.axes = {0, 1}}), 9);
  EXPECT_EQ(middle_of({32, 32, 3}, kernel, {.axes = {-2, -1}}), 9);
  EXPECT_EQ(middle_of({32, 32, 3}, flat_array({3}, 1)), 3);
  EXPECT_EQ(middle_of({32, 32, 3}, flat_array({1, 3, 3}, 1)), 9);
}

TEST(PossibleColour, IsNotSeenInTheWindowOfATile) {
  EXPECT_EQ(middle_of({32, 32, 2}, flat_array({3, 3}, 1), {.memory_limit = 1 << 20}), 9);
}

TEST(SmallSums, AreRefusedUnderOnePercentOfTheMagnitudes) {
  for (const ConvolutionOptions& options : {ConvolutionOptions{.normalize = true},
                                            {.nan = NanPolicy::interpolate},
                                            {.nan = NanPolicy::preserve}}) {
    EXPECT_TRUE(refused("under 1%", {9}, array_of({{2}, {100, -99}}), options));
    EXPECT_TRUE(refused("under 1%", {9}, array_of({{2}, {-100, 99}}), options));
    EXPECT_TRUE(refused("zero", {9}, flat_array({2}, 0), options));
    EXPECT_EQ(middle_of({9}, array_of({{2}, {-101, 99}}), options), options.normalize ? 1 : -2);
  }
  EXPECT_EQ(middle_of({9}, array_of({{2}, {100, -99}})), 1);
}

TEST(SmallSums, OfComplexTapsAreJudgedByModulus) {
  const std::array<std::complex<double>, 2> enough{{{303, 404}, {-297, -395.5}}};
  const std::array<std::complex<double>, 2> too_little{{{303, 404}, {-297, -396.5}}};
  EXPECT_NO_THROW(ConvolutionPlan(flat_array({9}, 1), ConstView(enough.data(), {2}), {.normalize = true}));
  EXPECT_TRUE(refused("under 1%", {9}, ConstView(too_little.data(), {2}), {.normalize = true}));
}

TEST_P(Defaults, IntegerResultsOfOver16BitsAreSummedInFloat64) {
  if (!find_device_info(device()).value().has_float64) GTEST_SKIP() << "the device has no float64";
  const Array image = random_array(uint16, {20, 37});
  const Array kernel = array_of({{3, 3}, {1001, 2003, 3001, 4001, 5003, 6007, 7001, 8009, 9001}});
  const ConvolutionOptions options{.dtype = int64};
  EXPECT_EQ(values_of(result_of(image, kernel, options)),
            reference::convolve(image, kernel, options).exact.values);
}

}  // namespace
}  // namespace faltung::test
