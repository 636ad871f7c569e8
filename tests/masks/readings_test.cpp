// How a reference is read, and which axes are not spatial.

#include <algorithm>
#include <tuple>

#include "core/layout.hpp"
#include "support.hpp"

namespace faltung::test {
namespace {

using enum ElementType;

struct SanitizedReadings : OnDevice {};

TEST_P(SanitizedReadings, NamedLabelsAreUnited) {
  const Labels predicted = random_runs(1003, {0, 200}, 3, 1);
  const Labels actual = random_runs(1003, {0, 1, 2, 5, 9}, 4, 2);
  const Counts expected = count_by_hand(
      0, 1003, [&](auto at) { return predicted[at] != 0; },
      [&](auto at) { return actual[at] == 2 || actual[at] == 5; }, [&](auto at) { return actual[at] != 9; });
  EXPECT_EQ(count_masks(bytes(predicted), bytes(actual),
                        {.threshold = 128, .ignore = 9, .labels = Labels{5, 7, 2}}),
            std::vector{expected});
}

FALTUNG_ON_EVERY_DEVICE(SanitizedReadings);

struct Readings : OnDevice {};

TEST_P(Readings, OneStrayLabelAnywhereLeavesALargeThresholdInDoubt) {
  std::vector types{uint8, float32};
  if (is_cpu()) types.insert(types.end(), {int8, uint16, int64, float16, float64});
  const Labels mask = random_runs(9001, {0, 1}, 3, 3);
  const Array prediction = bytes(random_runs(9001, {0, 200}, 3, 4));
  for (const ElementType type : types) {
    EXPECT_EQ(count_masks(prediction, put(mask, type), {.threshold = 128}),
              count_masks(prediction, bytes(mask)));
    for (const std::size_t place : {0, 4321, 9000}) {
      Labels labels = mask;
      labels[place] = 2;
      EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "reference_threshold 1 or 128",
                             [&] { (void)count_masks(prediction, put(labels, type), {.threshold = 128}); }))
          << name_of(type) << place;
    }
  }
}

TEST_P(Readings, OneHotPicturesAreNoVolumes) {
  // Two channels, the first at the places where the second is not.
  for (const auto& [shape, step, axis] : {std::tuple{Shape{3, 2, 70, 90}, 6300, 1}, {{3, 70, 90, 2}, 1, 3}}) {
    Labels values = random_runs(element_count(shape), {0, 1}, 5, 6);
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (at / step % 2 == 1) values[at] = 1 - values[at - step];
    }
    const Array pictures = bytes(values, shape);
    const std::string words = "give " + std::to_string(axis) + " as the channel axis";
    const auto refuses = [&](const MaskView& reference, const CompareOptions& options) {
      return fails_with(ErrorKind::invalid_argument, words,
                        [&] { (void)compare(pictures, reference, options); });
    };
    EXPECT_TRUE(refuses(pictures, {.batch_axes = 1}));
    EXPECT_TRUE(refuses(pictures, {.reference_threshold = 1, .batch_axes = 1}));
    EXPECT_TRUE(refuses({pack_mask(pictures), pictures.shape()}, {.batch_axes = 1}));

    // As many voxels are set as before, but two of the last lines add up to 0 and 2.
    std::iter_swap(std::find(values.rbegin(), values.rend(), 0),
                   std::find(values.rbegin() + 2, values.rend(), 1));
    const Array volumes = bytes(values, shape);
    EXPECT_EQ(compare(volumes, {pack_mask(volumes), shape}, {.batch_axes = 1}).at(2).counts.dice(), 1);
  }
}

TEST_P(Readings, ProgressRisesThroughABatch) {
  const Shape shape{3, 7, 9};
  const Array labels = bytes(random_runs(element_count(shape), {0, 1, 2}, 5, 5), shape);
  std::vector<double> shares;
  const auto note = [&](double done) {
    shares.push_back(done);
    return true;
  };
  const std::vector<Score> scores =
      compare(labels, labels, {.distances = true, .on_progress = note, .batch_axes = 1});
  ASSERT_EQ(scores.size(), 6);
  EXPECT_EQ(scores.back().item, 2);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

FALTUNG_ON_EVERY_DEVICE(Readings);

}  // namespace
}  // namespace faltung::test
