#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout.hpp"
#include "support.hpp"

namespace faltung::test {
namespace {

using Points = std::vector<Shape>;

Points surface_by_hand(const std::vector<bool>& mask, const Shape& shape) {
  const Strides strides = dense_strides(shape, ElementType::uint8);
  Points points;
  for (std::int64_t index = 0; index < std::ssize(mask); ++index) {
    Shape point;
    bool is_exposed = false;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      point.push_back(index / strides[axis] % shape[axis]);
      is_exposed |= point[axis] == 0 || point[axis] == shape[axis] - 1 || !mask[index - strides[axis]] ||
                    !mask[index + strides[axis]];
    }
    if (mask[index] && is_exposed) points.push_back(point);
  }
  return points;
}

/// Every voxel against every other.
SurfaceDistances distances_by_hand(const std::array<Points, 2>& surfaces, const CompareOptions& options) {
  SurfaceDistances sums;
  for (const int side : {0, 1}) {
    std::vector<double> distances;
    for (const Shape& from : surfaces.at(side)) {
      double least = INFINITY;
      for (const Shape& to : surfaces.at(1 - side)) {
        double square = 0;
        for (std::size_t axis = 0; axis < to.size(); ++axis)
          square += std::pow(static_cast<double>(to[axis] - from[axis]) * options.spacing[axis], 2);
        least = std::min(least, square);
      }
      distances.push_back(std::sqrt(least));
      sums.assd += distances.back();
      sums.nsd += distances.back() <= options.tolerance ? 1 : 0;
    }
    std::ranges::sort(distances);
    const double rank = 0.95 * static_cast<double>(distances.size() - 1);
    sums.hd = std::max(sums.hd, distances.back());
    sums.hd95 =
        std::max(sums.hd95, std::lerp(distances[std::lround(std::floor(rank))],
                                      distances[std::lround(std::ceil(rank))], rank - std::floor(rank)));
  }
  const auto count = static_cast<double>(surfaces[0].size() + surfaces[1].size());
  return {sums.hd, sums.hd95, sums.assd / count, sums.nsd / count};
}

/// Overlapping boxes of the labels 1 to 3, and specks of those and 9.
Labels random_shapes(const Shape& shape, std::uint32_t seed) {
  std::mt19937 random(seed);
  const Strides strides = dense_strides(shape, ElementType::uint8);
  Labels values(element_count(shape));
  for (const std::int64_t label : {1, 2, 3, 1, 2}) {
    const auto centre = static_cast<std::int64_t>(random() % values.size());
    for (std::int64_t index = 0; index < std::ssize(values); ++index) {
      bool is_inside = true;
      for (std::size_t axis = 0; axis < shape.size(); ++axis)
        is_inside &= std::abs(index / strides[axis] % shape[axis] - centre / strides[axis] % shape[axis]) <=
                     shape[axis] / 4;
      if (is_inside) values[index] = label;
    }
  }
  for (const std::int64_t label : {9, 9, 9, 9, 9, 9, 1, 2, 3}) values[random() % values.size()] = label;
  return values;
}

void expect_near(const SurfaceDistances& actual, const SurfaceDistances& expected) {
  EXPECT_NEAR(actual.hd, expected.hd, 1e-9);
  EXPECT_NEAR(actual.hd95, expected.hd95, 1e-9);
  EXPECT_NEAR(actual.assd, expected.assd, 1e-9);
  EXPECT_NEAR(actual.nsd, expected.nsd, 1e-9);
}

struct SanitizedDistances : OnDevice {
  static void expect_right(const Shape& shape, std::uint32_t seed, std::optional<std::int64_t> ignore = {}) {
    const std::array volumes{random_shapes(shape, seed), random_shapes(shape, seed + 100)};
    CompareOptions options{.labels = Labels{1, 2, 3},
                           .regions = {{"odd", {1, 3, 5}}},
                           .ignore = ignore,
                           .spacing = {2.9, 0.7, 1.3},
                           .distances = true};
    options.spacing.resize(shape.size());
    for (const Score& score : compare(bytes(volumes[0], shape), bytes(volumes[1], shape), options)) {
      SCOPED_TRACE(to_string(shape) + ", label " + score.name);
      std::array<Points, 2> surfaces;
      for (const int side : {0, 1}) {
        std::vector<bool> mask(volumes[0].size());
        for (std::size_t index = 0; index < volumes[0].size(); ++index)
          mask[index] =
              std::ranges::count(score.labels, volumes.at(side)[index]) > 0 && volumes[1][index] != ignore;
        surfaces.at(side) = surface_by_hand(mask, shape);
        ASSERT_FALSE(surfaces.at(side).empty());
      }
      expect_near(score.distances.value(), distances_by_hand(surfaces, options));
    }
  }
};

TEST_P(SanitizedDistances, MatchEveryPairOfVoxels) { expect_right({5, 9, 18}, 1); }

FALTUNG_ON_EVERY_DEVICE(SanitizedDistances);

struct Distances : SanitizedDistances {
  static SurfaceDistances of(const Labels& predicted, const Labels& actual, const Shape& shape) {
    return compare(bytes(predicted, shape), bytes(actual, shape), {.labels = Labels{1}, .distances = true})
        .at(0)
        .distances.value();
  }

  static Labels line_with(std::int64_t first_ones, const Labels& more = {}) {
    Labels line(100);
    std::fill_n(line.begin(), first_ones, 1);
    for (const std::int64_t index : more) line[index] = 1;
    return line;
  }
};

TEST_P(Distances, MatchEveryPairOfVoxelsInEveryRank) {
  std::uint32_t seed = 1;
  for (const Shape& shape :
       {Shape{300}, {61, 83}, {1, 40, 40}, {40, 30, 1}, {13, 21, 34}, {30, 14, 9}, {70'000}})
    expect_right(shape, ++seed);
  expect_right({9, 12, 15}, 20, 9);
}

TEST_P(Distances, KnownValues) {
  EXPECT_DOUBLE_EQ(of(line_with(1), line_with(4), {100, 1, 1}).assd, 1.2);
  EXPECT_NEAR(of(line_with(20), line_with(20, {59, 60}), {100, 1, 1}).hd95, 38, 1e-12);
  Labels centre(27);
  centre[13] = 1;
  EXPECT_DOUBLE_EQ(of(Labels(27, 1), centre, {3, 3, 3}).hd, std::sqrt(3));
  EXPECT_DOUBLE_EQ(of(line_with(0, {5}), line_with(0, {7}), {100}).nsd, 1);
}

TEST_P(Distances, AtTheToleranceAreWithinItHoweverTheSpacingWasRounded) {
  const auto nsd_at = [](double spacing) {
    const CompareOptions options{.spacing = {spacing}, .distances = true, .tolerance = 2};
    const auto scores = compare(bytes(line_with(0, {5}), {100}), bytes(line_with(0, {10}), {100}), options);
    return scores.at(0).distances.value().nsd;
  };
  EXPECT_EQ(nsd_at(0.4), 1);
  EXPECT_EQ(nsd_at(0.4F), 1);
  EXPECT_EQ(nsd_at(0.400001), 0);
}

TEST_P(Distances, EmptyMasksAreInfiniteOrUndefined) {
  for (const SurfaceDistances& one_empty :
       {of(line_with(0), line_with(1), {100}), of(line_with(1), line_with(0), {100})}) {
    EXPECT_TRUE(std::isinf(one_empty.hd) && std::isinf(one_empty.hd95) && std::isinf(one_empty.assd));
    EXPECT_EQ(one_empty.nsd, 0);
  }
  const SurfaceDistances both_empty = of(line_with(0), line_with(0), {100});
  EXPECT_TRUE(std::isnan(both_empty.hd) && std::isnan(both_empty.nsd));
}

TEST_P(Distances, AreTheSameInAllSixAxisOrders) {
  const Shape shape{7, 10, 13};
  const std::array spacing{2.9, 0.7, 1.3};
  const Array predicted = bytes(random_shapes(shape, 30), shape);
  const Array actual = bytes(random_shapes(shape, 31), shape);
  std::array order{0, 1, 2};
  std::optional<SurfaceDistances> first;
  do {
    const CompareOptions options{
        .spacing = {spacing.at(order[0]), spacing.at(order[1]), spacing.at(order[2])}, .distances = true};
    const ConstView turned = transposed(predicted, order);
    const Array stored_so = copy_to(copy_to(turned), GetParam());
    for (const ConstView& view : {turned, ConstView(stored_so)}) {
      const SurfaceDistances distances =
          compare(view, transposed(actual, order), options).at(0).distances.value();
      if (!first) first = distances;
      expect_near(distances, *first);
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_P(Distances, ProbabilitiesAgainstAPackedReference) {
  const Shape shape{7, 10, 13};
  Labels predicted = random_shapes(shape, 40);
  Labels actual = random_shapes(shape, 41);
  const CompareOptions options{.threshold = 2, .distances = true};
  const Score score =
      compare(put(predicted, ElementType::float32, shape), {pack_mask(bytes(actual, shape)), shape}, options)
          .at(0);
  for (std::int64_t& value : predicted) value = value >= 2 ? 1 : 0;
  for (std::int64_t& value : actual) value = value != 0 ? 1 : 0;
  expect_near(score.distances.value(), of(predicted, actual, shape));
}

TEST_P(Distances, ReportProgressAndCanBeCancelled) {
  const Array mask = bytes(random_shapes({20, 20}, 50), {20, 20});
  std::vector<double> shares;
  (void)compare(mask, mask, {.distances = true, .on_progress = [&](double done) {
                               return shares.emplace_back(done) > 0;
                             }});
  EXPECT_TRUE(std::ranges::is_sorted(shares) && shares.back() == 1);
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled", [&] {
    (void)compare(mask, mask, {.distances = true, .on_progress = [](double) { return false; }});
  }));
}

FALTUNG_ON_EVERY_DEVICE(Distances);

}  // namespace
}  // namespace faltung::test
