#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout.hpp"
#include "ops/masks/engine.hpp"
#include "ops/masks/surface_elements.hpp"
#include "support.hpp"

namespace faltung::test {
namespace {

enum class Voxel { outside, inside, ignored };

struct SurfacePoint {
  Shape place;
  double weight = 1;
  double distance = INFINITY;
};

using Points = std::vector<SurfacePoint>;

/// With three axes, of which those of length 1 go on unchanged.
struct Mask {
  std::vector<Voxel> voxels;
  masks::Point shape;

  [[nodiscard]] Voxel at(Shape place) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (shape.at(axis) == 1) place[axis] = 0;
      if (place[axis] < 0 || place[axis] >= shape.at(axis)) return Voxel::outside;
    }
    return voxels[(place[0] * shape[1] + place[1]) * shape[2] + place[2]];
  }

  [[nodiscard]] bool is_exposed(const Shape& place) const {
    bool is_exposed = false;
    for (std::size_t face = 0; face < 6; ++face) {
      Shape neighbour = place;
      neighbour[face / 2] += face % 2 == 0 ? -1 : 1;
      is_exposed |= at(neighbour) == Voxel::outside;
    }
    return at(place) == Voxel::inside && is_exposed;
  }

  /// 0 beside an ignored voxel.
  [[nodiscard]] int corners_before(const Shape& place) const {
    int corners = 0;
    for (int bit = 0; bit < 8; ++bit) {
      const Voxel voxel = at({place[0] - 1 + bit / 4, place[1] - 1 + bit / 2 % 2, place[2] - 1 + bit % 2});
      if (voxel == Voxel::ignored) return 0;
      corners |= (voxel == Voxel::inside ? 1 : 0) << bit;
    }
    return corners;
  }
};

Points surface_by_hand(const Mask& mask, const masks::Spacing& spacing, Convention convention) {
  const std::array<double, 256> areas = masks::element_areas(spacing);
  const auto end = [&](std::size_t axis) { return mask.shape.at(axis) == 1 ? 1 : mask.shape.at(axis) + 1; };
  Points points;
  for (std::int64_t index = 0; index < end(0) * end(1) * end(2); ++index) {
    const Shape place{index / end(2) / end(1), index / end(2) % end(1), index % end(2)};
    const double weight = convention == Convention::deepmind ? areas.at(mask.corners_before(place))
                                                             : static_cast<double>(mask.is_exposed(place));
    if (weight > 0) points.push_back({place, weight});
  }
  return points;
}

double percentile_by_hand(Points points, Convention convention) {
  std::ranges::sort(points, {}, &SurfacePoint::distance);
  if (convention == Convention::deepmind) {
    double left = 0;
    for (const SurfacePoint& point : points) left += (0.95 - 1e-12) * point.weight;
    return std::ranges::find_if(points, [&](const auto& point) { return (left -= point.weight) <= 0; })
        ->distance;
  }
  const double rank = 0.95 * static_cast<double>(points.size() - 1);
  return std::lerp(points[std::lround(std::floor(rank))].distance,
                   points[std::lround(std::ceil(rank))].distance, rank - std::floor(rank));
}

/// Every point against every other.
SurfaceDistances distances_by_hand(std::array<Points, 2> surfaces, const masks::Spacing& spacing,
                                   Convention convention, double tolerance) {
  SurfaceDistances sums;
  Points both;
  double total = 0;
  for (const int side : {0, 1}) {
    for (SurfacePoint& from : surfaces.at(side)) {
      for (const SurfacePoint& to : surfaces.at(1 - side)) {
        const auto along = [&](int axis) {
          return static_cast<double>(to.place[axis] - from.place[axis]) * spacing[axis];
        };
        from.distance = std::min(from.distance,
                                 std::sqrt(along(0) * along(0) + along(1) * along(1) + along(2) * along(2)));
      }
      total += from.weight;
      sums.hd = std::max(sums.hd, from.distance);
      sums.assd += from.weight * from.distance;
      sums.nsd += from.distance <= tolerance ? from.weight : 0;
      both.push_back(from);
    }
    sums.hd95 = std::max(sums.hd95, percentile_by_hand(surfaces.at(side), convention));
  }
  return {sums.hd, convention == Convention::medpy ? percentile_by_hand(both, convention) : sums.hd95,
          sums.assd / total, sums.nsd / total};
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
  static void expect_right(const std::array<Labels, 2>& volumes, const Shape& shape, Convention convention,
                           std::optional<std::int64_t> ignore = {}) {
    constexpr masks::Spacing spacing{2.9, 0.7, 1.3};
    const CompareOptions options{.labels = Labels{1, 2, 3},
                                 .regions = {{"odd", {1, 3, 5}}},
                                 .ignore = ignore,
                                 .spacing = {spacing.end() - shape.size(), spacing.end()},
                                 .distances = true,
                                 .convention = convention,
                                 .tolerances = {{"2", 5.5}, {"odd", 5.5}}};
    for (const Score& score : compare(bytes(volumes[0], shape), bytes(volumes[1], shape), options)) {
      SCOPED_TRACE(fmt::format("{}, convention {}, label {}", to_string(shape), static_cast<int>(convention),
                               score.name));
      std::array<Points, 2> surfaces;
      for (const int side : {0, 1}) {
        Mask mask{{}, masks::volume_shape(shape)};
        for (std::size_t index = 0; index < volumes[0].size(); ++index) {
          const bool is_member = std::ranges::count(score.labels, volumes.at(side)[index]) > 0;
          mask.voxels.push_back(volumes[1][index] == ignore ? Voxel::ignored
                                : is_member                 ? Voxel::inside
                                                            : Voxel::outside);
        }
        surfaces.at(side) = surface_by_hand(mask, spacing, convention);
        ASSERT_FALSE(surfaces.at(side).empty());
      }
      const double tolerance = options.tolerances.contains(score.name) ? 5.5 : 2;
      expect_near(score.distances.value(), distances_by_hand(surfaces, spacing, convention, tolerance));
    }
  }

  static void expect_right(const Shape& shape, std::uint32_t seed, std::optional<std::int64_t> ignore = {}) {
    for (const Convention convention : {Convention::monai, Convention::medpy, Convention::deepmind})
      expect_right({random_shapes(shape, seed), random_shapes(shape, seed + 100)}, shape, convention, ignore);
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
  for (const Shape& shape : {Shape{300},
                             {61, 83},
                             {1, 40, 40},
                             {40, 30, 1},
                             {13, 21, 34},
                             {30, 14, 9},
                             {16, 1, 24},
                             {8, 16, 8},
                             {70'000}})
    expect_right(shape, ++seed);
  expect_right({9, 12, 15}, 20, 9);
}

// It has more patches than blocks, and most of the 256 elements.
TEST_P(Distances, MatchEveryPairOfVoxelsInNoise) {
  std::mt19937 random(7);
  for (const Shape& shape : {Shape{9, 10, 17}, {3, 1500}}) {
    std::array<Labels, 2> volumes{Labels(element_count(shape)), Labels(element_count(shape))};
    for (Labels& volume : volumes)
      std::ranges::generate(volume, [&] { return static_cast<std::int64_t>(random() % 5); });
    for (const Convention convention : {Convention::monai, Convention::deepmind})
      expect_right(volumes, shape, convention);
  }
}

/// Of a ball or a disc around the middle of `shape`.
Labels ball(const Shape& shape, double radius) {
  const Strides strides = dense_strides(shape, ElementType::uint8);
  Labels values(element_count(shape));
  for (std::int64_t index = 0; index < std::ssize(values); ++index) {
    double square = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::int64_t steps = index / strides[axis] % shape[axis] - shape[axis] / 2;
      square += static_cast<double>(steps * steps);
    }
    values[index] = square <= radius * radius ? 1 : 0;
  }
  return values;
}

// A GPU's first lists hold 2^18 patches and 2^20 distances beyond a block.
TEST_P(Distances, ManyPatchesFarApartAreAllMeasured) {
  constexpr std::int64_t labels = 8;
  const Shape shape{64, 9000, 2};
  Labels predicted(element_count(shape));
  Labels actual(predicted.size());
  const std::int64_t plane = shape[1] * shape[2];
  for (std::int64_t index = 0; index < 30 * plane; ++index)
    predicted[index] = actual[index + 34 * plane] = 1 + index / 2 % labels + labels * (index / plane);
  for (const Score& score : compare(bytes(predicted, shape), bytes(actual, shape), {.distances = true}))
    expect_near(score.distances.value(), {34, 34, 34, 0});
}

TEST_P(Distances, AnAxisOfLengthOneMakesNoSurface) {
  const Shape flat{128, 128};
  const SurfaceDistances distances = of(ball(flat, 45), ball(flat, 40), {128, 128, 1});
  EXPECT_EQ(distances.nsd, 0);
  EXPECT_NEAR(distances.assd, 4.853, 5e-4);
  expect_near(distances, of(ball(flat, 45), ball(flat, 40), flat));
  EXPECT_EQ(of({1}, {1}, {1, 1, 1}).hd, 0);
}

TEST_P(Distances, IgnoredVoxelsMakeNoSurface) {
  const Shape shape{64, 64, 64};
  Labels actual = ball(shape, 20);
  std::fill_n(actual.begin(), actual.size() / 2, 9);
  for (const Convention convention : {Convention::monai, Convention::deepmind}) {
    const auto scores = compare(bytes(ball(shape, 25), shape), bytes(actual, shape),
                                {.ignore = 9, .distances = true, .convention = convention});
    EXPECT_EQ(scores.at(0).distances.value().nsd, 0);
  }
  const CompareOptions options{.ignore = 9, .distances = true};
  const Array walled_in = bytes({0, 9, 1, 9, 0}, {5});
  EXPECT_TRUE(std::isnan(compare(walled_in, walled_in, options).at(0).distances.value().hd));
  EXPECT_TRUE(
      std::isinf(compare(bytes({1, 0, 1, 0, 0}, {5}), walled_in, options).at(0).distances.value().hd));
}

TEST(SurfaceElements, HaveTheAreasOfTheirPolygons) {
  const std::array<double, 256> areas = masks::element_areas({2, 3, 5});
  EXPECT_EQ(areas[0] + areas[255], 0);
  EXPECT_DOUBLE_EQ(areas[0b0000'1111], 15);
  EXPECT_DOUBLE_EQ(areas[0b0000'0011], 5 * std::hypot(1, 1.5));
  EXPECT_DOUBLE_EQ(areas[0b0000'0001], std::hypot(6, 10, 15) / 8);
  EXPECT_DOUBLE_EQ(areas[0b1000'0001], 2 * areas[1]);
  // Half of the middle plane, and half of the regular hexagon.
  EXPECT_DOUBLE_EQ(areas[0b0000'0111], 7.5 + 3 * areas[1]);
}

TEST_P(Distances, KnownValues) {
  EXPECT_DOUBLE_EQ(of(line_with(1), line_with(4), {100}).assd, 1);
  EXPECT_NEAR(of(line_with(20), line_with(20, {59, 60}), {100}).hd95, 40.85, 1e-12);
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
