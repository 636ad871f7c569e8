/// The oracle agrees with SciPy's values, and its check notices each kind of fault.

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "reference/error_bound.hpp"

namespace faltung::reference {
namespace {

using Values = std::vector<double>;
using enum ElementType;

Array powers() { return array_of({{2, 3}, {1, 2, 4, 8, 16, 32}}); }
Array ramp() { return array_of({{2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}}); }

Values filtered(const ConvolutionOptions& options) {
  return reference::convolve(powers(), ramp(), options).exact.values;
}

TEST(Reference, BoundariesAreThoseOfNdimage) {
  EXPECT_EQ(filtered({.fill = 3}), (Values{163, 208, 246, 366, 413, 415}));
  EXPECT_EQ(filtered({.boundary = Boundary::nearest}), (Values{167, 242, 344, 496, 704, 960}));
  EXPECT_EQ(filtered({.boundary = Boundary::reflect}), (Values{167, 242, 318, 496, 704, 864}));
  EXPECT_EQ(filtered({.boundary = Boundary::mirror}), (Values{207, 216, 261, 459, 468, 513}));
  EXPECT_EQ(filtered({.boundary = Boundary::wrap}), (Values{287, 203, 252, 595, 427, 504}));
}

TEST(Reference, OriginsAndAxesAreThoseOfNdimage) {
  EXPECT_EQ(filtered({.origin = {-1, 1}, .correlate = true}), (Values{68, 195, 440, 32, 88, 192}));
  EXPECT_EQ(filtered({.origin = {-1, 1}}), (Values{18, 20, 16, 190, 204, 160}));
  EXPECT_EQ(filtered({.axes = {1, 0}}), (Values{93, 186, 220, 120, 240, 256}));
}

TEST(Reference, ModesAreThoseOfSignal) {
  EXPECT_EQ(filtered({.mode = Mode::full}),
            (Values{1, 4, 11, 18, 20, 16, 13, 48, 127, 190, 204, 160, 40, 128, 312, 368, 352, 256}));
  EXPECT_EQ(reference::convolve(ramp(), powers(), {.mode = Mode::valid, .correlate = true}).exact.values,
            (Values{377, 440}));
}

TEST(Reference, CastsRoundToEvenAndSaturate) {
  const auto cast = [](const Values& values, ElementType type) {
    return tensor_of(array_of({{std::ssize(values)}, values}, type)).values;
  };
  EXPECT_EQ(cast({0.5, 1.5, -2.5, 300, -INFINITY, NAN}, int8), (Values{0, 2, -2, 127, -128, 0}));
  EXPECT_EQ(cast({0, 2049, 2051, -65519, 65520, 0x1.8p-24}, float16),
            (Values{0, 2048, 2052, -65504, INFINITY, 0x1p-23}));
}

/// Whether `out` passes as the result of the identity kernel.
bool passes(const Values& image, const Values& out, ElementType type = float32, Data data = Data::any) {
  const Shape shape{std::ssize(image)};
  const auto expected = reference::convolve(array_of({shape, image}), array_of({{1}, {1}}), {.dtype = type});
  return !violation(array_of({{std::ssize(out)}, out}, type), expected, data);
}

TEST(ErrorBound, DependsOnThePrecisionOfTheSums) {
  EXPECT_TRUE(passes({3, 4}, {3 + 4e-5, 4}));
  EXPECT_FALSE(passes({3, 4}, {3 + 6e-5, 4}));
  EXPECT_TRUE(passes({3, 4}, {3 + 0.9e-13, 4}, float64));
  EXPECT_FALSE(passes({3, 4}, {3 + 1.1e-13, 4}, float64));
}

TEST(ErrorBound, IsTighterOnRandomData) {
  EXPECT_TRUE(passes(Values(64, 1), Values(64, 1 + 2e-6), float32, Data::random));
  EXPECT_FALSE(passes(Values(64, 1), Values(64, 1 + 4e-6), float32, Data::random));
}

TEST(ErrorBound, LetsOnlyNearTiesRoundEitherWay) {
  EXPECT_TRUE(passes({2.5, 300, NAN}, {3, 255, 0}, uint8));
  EXPECT_FALSE(passes({2.4, 300, NAN}, {3, 255, 0}, uint8));
  EXPECT_FALSE(passes({2.5, 300, NAN}, {3, 254, 0}, uint8));
  EXPECT_FALSE(passes({2.5, 300, NAN}, {3, 255, 1}, uint8));
}

TEST(ErrorBound, NeedsExactlyTheExpectedNonFiniteOutputs) {
  EXPECT_TRUE(passes({1, INFINITY}, {1, NAN}));
  EXPECT_FALSE(passes({1, NAN}, {1, 0}));
  EXPECT_FALSE(passes({1, NAN}, {NAN, NAN}));
}

TEST(ErrorBound, ABrightSampleExcusesOnlyItsOwnWindow) {
  EXPECT_TRUE(passes({1, 1e30}, {1.0009, 1.000001e30}));
  EXPECT_FALSE(passes({1, 1e30}, {1, 1.0001e30}));
  EXPECT_FALSE(passes({1, 1e30}, {1.0011, 1e30}));
  EXPECT_TRUE(passes({1, 0x1p100}, {1 + 0.9e-9, 0x1p100}, float64));
  EXPECT_FALSE(passes({1, 0x1p100}, {1 + 1.1e-9, 0x1p100}, float64));
}

/// Whether `out` passes as the one valid output of a correlation.
bool window_passes(const Values& image, const Values& taps, double out,
                   NanPolicy nan = NanPolicy::propagate) {
  const Shape shape{std::ssize(image)};
  const ConvolutionOptions options{.mode = Mode::valid, .correlate = true, .nan = nan};
  return !violation(array_of({{1}, {out}}),
                    reference::convolve(array_of({shape, image}), array_of({shape, taps}), options));
}

TEST(ErrorBound, KeepsZerosAndSignsUnderZeroTapsToo) {
  EXPECT_TRUE(window_passes({5, 0}, {0, 1}, 0));
  EXPECT_FALSE(window_passes({5, 0}, {0, 1}, 1e-44));
  EXPECT_TRUE(window_passes({5, -1e-9}, {0, -1}, 0));
  EXPECT_FALSE(window_passes({5, -1e-9}, {0, -1}, -1e-44));
  EXPECT_FALSE(window_passes({5, 1e-9}, {0, -1}, 1e-44));
  EXPECT_TRUE(window_passes({5, 5}, {1, -1}, -1e-6));
}

TEST(ErrorBound, ExcusesUnderflowAndNoMore) {
  EXPECT_TRUE(passes({1e-40}, {0}));
  EXPECT_FALSE(passes({1e-35}, {1.01e-35}));
}

TEST(ErrorBound, HoldsWhereSquaresWouldOverflow) {
  const auto expected = reference::convolve(array_of({{1}, {1e300}}, float64), array_of({{1}, {1}}));
  EXPECT_TRUE(violation(array_of({{1}, {1.0000000000001e300}}, float64), expected));
}

TEST(ErrorBound, JudgesInterpolatedPixels) {
  EXPECT_TRUE(window_passes({NAN, 2}, {3, 1e-10}, 6.005, NanPolicy::interpolate));
  EXPECT_FALSE(window_passes({NAN, 2}, {3, 1e-10}, 6.007, NanPolicy::interpolate));
  EXPECT_TRUE(window_passes({NAN, 2}, {3, 0}, NAN, NanPolicy::interpolate));
  EXPECT_FALSE(window_passes({NAN, 2}, {3, 0}, 0, NanPolicy::interpolate));
}

TEST(Reference, TheAdjointIsTheTranspose) {
  const Values input{3, -1, 4, 1, -5, 9};
  for (const Boundary boundary : {Boundary::constant, Boundary::nearest, Boundary::mirror}) {
    const ConvolutionOptions options{.boundary = boundary, .origin = {-1, 1}};
    const Values back = adjoint(array_of({{2, 3}, input}), {2, 3}, ramp(), options).exact.values;
    const Values forward = filtered(options);
    EXPECT_EQ(std::inner_product(back.begin(), back.end(), tensor_of(powers()).values.begin(), 0.0),
              std::inner_product(forward.begin(), forward.end(), input.begin(), 0.0));
  }
}

TEST(ErrorBound, NeedsTheExpectedShape) { EXPECT_FALSE(passes({1, 1}, {1})); }

}  // namespace
}  // namespace faltung::reference
