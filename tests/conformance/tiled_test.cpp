/// Work in tiles, under a memory limit, gives what work in one piece would.

#include <algorithm>
#include <functional>
#include <limits>

#include "conformance/target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Tiles);

/// Windows are cut on the host whatever computes them, so their geometry is tested on the CPU alone.
ConvolutionOptions on_cpu(ConvolutionOptions options = {}) {
  options.device = "cpu";
  return options;
}

/// Runs under a limit of `spare` bytes more than the least.
void expect_seamless(const ConstView& image, const ConstView& kernel, ConvolutionOptions options,
                     std::int64_t spare = 0) {
  const reference::Expectation expected = reference::convolve(image, kernel, options);
  options.memory_limit = least_limit(image, kernel, options) + spare;
  int reports = 0;
  options.on_progress = [&](double) { return ++reports > 0; };
  ConvolutionPlan plan(image, kernel, options);
  EXPECT_LE(plan.scratch_bytes(), options.memory_limit);
  EXPECT_TRUE(within_bound(plan.run(image), expected)) << plan.explain();
  EXPECT_GT(reports, 2) << "one tile did it all";
}

TEST_P(Tiles, LeaveNoSeams) {
  const Array image = random_array(float32, {301, 403}, 1);
  const Array kernel = random_array(float32, {3, 3}, 2);
  for (const Extension& extension : extensions()) {
    SCOPED_TRACE(extension.name);
    expect_seamless(image, kernel, on_target({.boundary = extension.boundary, .fill = extension.fill}),
                    400'000);
  }
}

TEST(TiledGeometry, FollowsEveryModeBoundaryAndOrigin) {
  const Array image = random_array(float32, {41, 157}, 1);
  const Array kernel = random_array(float32, {4, 7}, 2);
  const std::vector<ConvolutionOptions> alignments{{},
                                                   {.mode = Mode::full},
                                                   {.mode = Mode::valid},
                                                   {.origin = {-2, 3}},
                                                   {.origin = {1, -3}, .correlate = true},
                                                   {.axes = {1, 0}, .normalize = true}};
  for (ConvolutionOptions options : alignments) {
    for (const Extension& extension : extensions()) {
      SCOPED_TRACE(extension.name);
      options.boundary = extension.boundary;
      options.fill = extension.fill;
      expect_seamless(image, kernel, on_cpu(options));
    }
  }
}

TEST(TiledGeometry, FoldsManyTimesUnderAKernelLargerThanTheImage) {
  const Array kernel = random_array(float32, {17, 12}, 2);
  for (const Shape& shape : {Shape{3, 400}, Shape{400, 2}, Shape{1, 700}, Shape{30, 7, 5}}) {
    for (const Extension& extension : extensions()) {
      SCOPED_TRACE(extension.name);
      const Array image = random_array(float32, shape, 1);
      ConvolutionOptions options = on_cpu({.boundary = extension.boundary, .fill = extension.fill});
      options.origin = {-8, 5};
      expect_seamless(image, kernel, options);
      options.origin = {};
      options.mode = Mode::full;
      expect_seamless(image, kernel, options);
    }
  }
}

TEST(TiledGeometry, CutsBatchesVolumesAndLines) {
  const Array image = random_array(int16, {5, 13, 11, 19}, 1);
  for (const std::vector<int>& axes : {std::vector{0}, {3}, {2, 0}, {1, 2, 3}, {3, 0, 1}}) {
    expect_seamless(image, random_array(float32, Shape(axes.size(), 4), 2),
                    on_cpu({.boundary = Boundary::wrap, .axes = axes}));
  }
  expect_seamless(random_array(float64, {5003}, 1), random_array(float64, {600}, 2),
                  on_cpu({.boundary = Boundary::mirror}));
}

TEST(TiledGeometry, ServesViewsOfAnyStrides) {
  const Array image = random_array(float32, {70, 132}, 1);
  const Array kernel = random_array(float32, {5, 4}, 2);
  ConvolutionOptions options = on_cpu({.boundary = Boundary::reflect});
  options.memory_limit = least_limit(image, kernel, options);
  ConvolutionPlan plan(image, kernel, options);
  for (const Arrangement& arrangement : {Arrangement{.margin = 1}, {.reversed = true}, {.fortran = true}}) {
    const GuardedArray input(image, arrangement, "cpu");
    const GuardedArray out(flat_array(image.shape(), 0), arrangement, "cpu");
    plan.run(input.view(), out.view());
    EXPECT_TRUE(within_bound(out.view(), reference::convolve(image, kernel, options)));
  }
}

TEST(TiledValues, KeepAFillThatTheImageTypeCannotHold) {
  const Array kernel = random_array(float32, {3, 5}, 2);
  for (const ElementType type : {boolean, uint8, uint16, int32, float16}) {
    for (const double fill : {0.3, -7.0, 1e6, std::numeric_limits<double>::quiet_NaN()}) {
      SCOPED_TRACE(testing::Message() << name_of(type) << " with fill " << fill);
      expect_seamless(flat_array({30, 50}, 1, type), kernel, on_cpu({.fill = fill}));
    }
  }
  expect_seamless(random_array(float32, {30, 50}), kernel, on_cpu({.fill = 0.1, .dtype = float64}));
  expect_seamless(random_array(uint16, {30, 50}), kernel, on_cpu({.fill = 0.5, .dtype = uint16}));
}

/// Against the same call in one piece, which other tests hold to the reference.
TEST(TiledValues, MayBeComplexOrMissing) {
  const auto expect_same = [](const Array& image, const Array& kernel, ConvolutionOptions options) {
    const auto parts_of = [](const Array& array) {
      return values_of(ConstView(array.data(), float32, {array.size() * size_of(array.type()) / 4}));
    };
    const std::vector<double> whole = parts_of(convolve(image, kernel, options));
    options.memory_limit = least_limit(image, kernel, options);
    const std::vector<double> tiled = parts_of(convolve(image, kernel, options));
    ASSERT_EQ(tiled.size(), whole.size());
    const double tolerance = 1e-5 * std::ranges::max(whole);
    for (std::size_t index = 0; index < whole.size(); ++index)
      ASSERT_NEAR(tiled[index], whole[index], tolerance);
  };
  const Array taps = random_array(complex64, {3, 5}, 2);
  expect_same(random_array(complex64, {30, 50}), taps, on_cpu({.fill = 0.3, .correlate = true}));
  expect_same(random_array(uint8, {30, 50}), taps, on_cpu({.boundary = Boundary::wrap}));
  expect_same(random_array(uint16, {30, 50}), flat_array({3, 5}, 1),
              on_cpu({.fill = std::numeric_limits<double>::quiet_NaN(), .nan = NanPolicy::interpolate}));
}

TEST(TiledLimits, AreNotBrokenByTheAdjoint) {
  const Array image = random_array(float32, {30, 50}, 1);
  ConvolutionPlan plan(image, flat_array({3, 3}, 1), on_cpu({.memory_limit = 1 << 20}));
  EXPECT_THROW((void)plan.adjoint(image), Error);
}

TEST(TiledLimits, NameTheLeastThatWorks) {
  const Array image = random_array(float32, {90, 90}, 1);
  const Array kernel = random_array(float32, {9, 9}, 2);
  ConvolutionOptions options = on_cpu({.method = "direct"});
  options.memory_limit = least_limit(image, kernel, options);
  EXPECT_EQ(ConvolutionPlan(image, kernel, options).scratch_bytes(), options.memory_limit);
  for (const std::int64_t limit : {options.memory_limit - 1, std::int64_t{-1}}) {
    options.memory_limit = limit;
    EXPECT_THROW(ConvolutionPlan(image, kernel, options), Error);
  }
}

TEST(TiledProgress, RisesFromZeroToOneAndCanCancel) {
  const Array image = random_array(float32, {60, 70}, 1);
  const Array kernel = random_array(float32, {3, 3}, 2);
  std::vector<double> shares;
  double patience = 0.5;
  ConvolutionOptions options = on_cpu();
  options.memory_limit = least_limit(image, kernel, options);
  options.on_progress = [&](double done) { return shares.emplace_back(done) <= patience; };
  ConvolutionPlan plan(image, kernel, options);
  try {
    (void)plan.run(image);
    ADD_FAILURE() << "the run went on";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::cancelled);
    EXPECT_LT(shares.back(), 1);
  }

  shares.clear();
  patience = 1;
  EXPECT_TRUE(within_bound(plan.run(image), reference::convolve(image, kernel)));
  EXPECT_EQ(shares.front(), 0);
  EXPECT_EQ(shares.back(), 1);
  EXPECT_EQ(std::ranges::adjacent_find(shares, std::greater_equal{}), shares.end());
}

}  // namespace
}  // namespace faltung::test
