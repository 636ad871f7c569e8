#include "core/layout.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "reference/tensor.hpp"

namespace faltung {
namespace {

/// The functions under test read no element, so any non-null base serves.
ConstView int16_view(std::int64_t offset, const Shape& shape, const Strides& strides = {}) {
  static std::int16_t base = 0;
  return {Address{Memory::host, &base, offset}, ElementType::int16, shape, strides};
}

ConstView random_view(std::mt19937& engine) {
  const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(engine() % limit); };
  Shape shape(below(4));
  Strides strides(shape.size());
  for (std::int64_t& extent : shape) extent = 1 + below(4);
  for (std::int64_t& stride : strides) stride = (below(9) - 4) * (1 + below(4));
  return int16_view(below(24), shape, strides);
}

std::set<std::int64_t> bytes_of(const ConstView& view) {
  std::set<std::int64_t> bytes;
  for (const std::int64_t offset : reference::offsets_of(view.shape(), view.strides())) {
    bytes.insert({view.address().offset + offset, view.address().offset + offset + 1});
  }
  return bytes;
}

TEST(Layout, RangesAndOverlapsAgreeWithListingEveryByte) {
  std::mt19937 engine(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const ConstView first = random_view(engine);
    const ConstView second = random_view(engine);
    auto bytes = bytes_of(first);
    ASSERT_EQ(first.address().offset + byte_range(first).begin, *bytes.begin()) << trial;
    ASSERT_EQ(first.address().offset + byte_range(first).end, *bytes.rbegin() + 1) << trial;
    ASSERT_TRUE(may_overlap_itself(first) || std::ssize(bytes) == 2 * first.size()) << trial;
    auto shared = bytes_of(second);
    bytes.merge(shared);
    ASSERT_TRUE(may_overlap(first, second) || shared.empty()) << trial;
  }
}

TEST(Layout, ChannelsAndHalvesOfOneImageDoNotOverlap) {
  EXPECT_FALSE(may_overlap(int16_view(0, {4, 5}, {30, 6}), int16_view(2, {4, 5}, {30, 6})));
  EXPECT_FALSE(may_overlap(int16_view(0, {4, 5}, {20, 2}), int16_view(10, {4, 5}, {20, 2})));
  EXPECT_FALSE(may_overlap(int16_view(0, {4, 5}), int16_view(40, {4, 5})));
  EXPECT_FALSE(may_overlap(int16_view(0, {4, 5}), int16_view(0, {0, 5})));
  EXPECT_FALSE(may_overlap_itself(int16_view(0, {4, 1, 5}, {-2, 0, 8})));
}

TEST(Layout, DensityIgnoresTheStridesOfSingleAxes) {
  EXPECT_TRUE(is_dense(int16_view(0, {4, 1, 5}, {10, 999, 2})));
  EXPECT_FALSE(is_dense(int16_view(0, {4, 5}, {12, 2})));
  EXPECT_FALSE(is_dense(int16_view(0, {4, 5}, {2, 8})));
}

TEST(Layout, TransposingToMemoryOrderSortsTheStrides) {
  const ConstView view = int16_view(0, {3, 4, 5}, {2, -30, 6});
  const ConstView sorted = transposed(view, axes_in_memory_order(view));
  EXPECT_EQ(sorted.shape(), (Shape{4, 5, 3}));
  EXPECT_EQ(sorted.strides(), (Strides{-30, 6, 2}));
}

}  // namespace
}  // namespace faltung
