#include "core/axis_pairs.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <utility>

namespace faltung {
namespace {

using Offsets = std::vector<std::pair<std::int64_t, std::int64_t>>;

Offsets visited(const std::vector<AxisPair>& axes) {
  Offsets offsets;
  for_each_offset(axes,
                  [&](std::int64_t input, std::int64_t output) { offsets.emplace_back(input, output); });
  return offsets;
}

TEST(AxisPairs, OffsetsComeInCOrder) {
  EXPECT_EQ(visited({{2, 10, -1}, {2, 1, 5}}), (Offsets{{0, 0}, {1, 5}, {10, -1}, {11, 4}}));
  EXPECT_EQ(visited({}), (Offsets{{0, 0}}));
  EXPECT_EQ(visited({{2, 1, 1}, {0, 1, 1}}), Offsets{});
}

TEST(AxisPairs, DenseAxesMergeIntoOne) {
  const auto axes = merged({{4, 2, 4}, {1, 99, 7}, {3, 8, 16}});
  ASSERT_EQ(axes.size(), 1U);
  EXPECT_EQ(axes[0].extent, 12);
}

TEST(AxisPairs, MergingKeepsThePairsOfElements) {
  std::mt19937 engine(1);
  const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(engine() % limit); };
  for (int trial = 0; trial < 20000; ++trial) {
    std::vector<AxisPair> axes(below(5));
    for (AxisPair& axis : axes) axis = {1 + below(3), below(9) - 4, below(9) - 4};
    ASSERT_TRUE(std::ranges::is_permutation(visited(axes), visited(merged(axes)))) << trial;
  }
}

}  // namespace
}  // namespace faltung
