/// Stacks of kernels, and new taps, in tiles.

#include <algorithm>
#include <limits>

#include "conformance/stacks.hpp"
#include "core/layout.hpp"
#include "memory/host_copy.hpp"
#include "ops/convolve/tiled/tiled_plan.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(TiledStacks);

const Shape taps{5, 5};
const std::vector<std::string> mixed{"gaussian", "box", "disk", "bell"};

struct Row {
  Shape image;
  Shape stack;
  std::vector<int> axes;
};

const std::vector<Row> rows{{{23, 41}, {7}, {0, 1}},         {{7, 23, 41}, {7}, {1, 2}},
                            {{23, 41, 3}, {3}, {0, 1}},      {{2, 3, 19, 21}, {3}, {2, 3}},
                            {{19, 1, 21}, {5}, {0, 2}},      {{3, 19, 21}, {2, 3}, {1, 2}},
                            {{2, 3, 9, 21}, {2, 1}, {2, 3}}, {{101, 4, 5}, {101}, {1, 2}}};

Array with_gaps(const Shape& shape) {
  Array image = random_array(float32, shape, 1);
  for (std::int64_t index = 3; index < image.size(); index += 17)
    image.data<float>()[index] = std::numeric_limits<float>::quiet_NaN();
  return image;
}

void expect_within_limit(const ConstView& image, const ConstView& kernels, ConvolutionOptions options,
                         std::int64_t spare) {
  options.memory_limit = least_limit(image, kernels, options) + spare;
  ConvolutionPlan plan(image, kernels, options);
  EXPECT_TRUE(each_within_bound(plan.run(image), image, kernels, options)) << plan.explain();
  EXPECT_LE(plan.scratch_bytes(), options.memory_limit);
}

TEST_P(TiledStacks, LeaveNoSeams) {
  for (const Row& row : {rows[0], rows[1]}) {
    expect_within_limit(random_array(float32, row.image, 1), stack_of(row.stack, taps, {"bell", "random"}),
                        on_target({.boundary = Boundary::reflect, .axes = row.axes}), 20'000);
  }
}

TEST(TiledStackGeometry, FollowsEveryWayToBroadcast) {
  for (const Row& row : rows) {
    SCOPED_TRACE(to_string(row.image));
    const Array kernels = stack_of(row.stack, taps, mixed);
    for (const std::int64_t spare : {0, 30'000, 3'000'000}) {
      expect_within_limit(random_array(int16, row.image, 1), kernels,
                          {.mode = Mode::full, .fill = 0.5, .axes = row.axes, .device = "cpu"}, spare);
      expect_within_limit(with_gaps(row.image), kernels,
                          {.boundary = Boundary::wrap,
                           .origin = {1, -2},
                           .axes = row.axes,
                           .normalize = true,
                           .nan = NanPolicy::preserve,
                           .device = "cpu"},
                          spare);
    }
  }
}

TEST(TiledStackGeometry, ReadsEachWindowOnceForABank) {
  namespace tiled = convolution::tiled;
  const Array image = random_array(float32, {40, 90}, 1);
  const Array bank = stack_of({30}, taps, mixed);
  ConvolutionOptions options{.mode = Mode::valid, .axes = {0, 1}, .device = "cpu"};
  options.memory_limit = 2 * least_limit(image, bank, options);
  tiled::TiledPlan plan(image, bank, options, tiled::Order::any);
  std::vector<Shape> windows;
  std::size_t tiles = 0;
  plan.run(
      [&](const Shape& start, const View& box) {
        windows.push_back(start);
        convert_on_host(part_of(image, {start, box.shape()}), box);
      },
      [&](const Shape&, const ConstView&) { ++tiles; });
  std::ranges::sort(windows);
  EXPECT_EQ(std::ranges::adjacent_find(windows), windows.end());
  EXPECT_GT(tiles, windows.size()) << "the bank was not cut";
}

TEST(TiledNewTaps, KeepTheLimitOrLeaveTheOldOnes) {
  const Array image = with_gaps({3, 40, 90});
  const Array separable = stack_of({3}, taps, {"gaussian"});
  const Array any = stack_of({3}, taps, mixed);
  const Array wide = stack_of({3}, taps, {"bell"});
  wide.data<double>()[50] = 1e-30;  // Its sums are float64.
  ConvolutionOptions options{.axes = {1, 2}, .nan = NanPolicy::interpolate, .device = "cpu"};
  std::vector<std::int64_t> least;
  for (const Array& kernels : {separable, any, wide}) least.push_back(least_limit(image, kernels, options));
  ASSERT_LT(least[0], least[2]);

  options.memory_limit = std::ranges::max(least);
  ConvolutionPlan plan(image, separable, options);
  for (const Array& kernels : {any, wide, separable}) {
    plan.set_kernel(kernels);
    EXPECT_TRUE(each_within_bound(plan.run(image), image, kernels, options));
    EXPECT_LE(plan.scratch_bytes(), options.memory_limit);
  }

  options.memory_limit = least[0];
  ConvolutionPlan tight(image, separable, options);
  EXPECT_THROW(tight.set_kernel(wide), Error);
  EXPECT_TRUE(each_within_bound(tight.run(image), image, separable, options));
  EXPECT_LE(tight.scratch_bytes(), options.memory_limit);
}

}  // namespace
}  // namespace faltung::test
