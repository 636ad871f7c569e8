#include "instances_by_hand.hpp"

namespace faltung::test {
namespace {

constexpr std::int64_t unsure = 9;

/// Balls of the labels 1 to 3, from single voxels up. The prediction misses some, moves the rest, cuts some
/// in two, swells some into their neighbours, and adds its own.
Scene lesions(const Shape& shape, int balls, std::uint32_t seed) {
  const Lattice lattice(shape);
  Scene scene{shape, Labels(lattice.size()), Labels(lattice.size())};
  std::mt19937 random(seed);
  const auto draw = [&](Labels& labels, const Voxel& centre, std::int64_t square, std::int64_t label,
                        bool is_cut) {
    for (std::int64_t index = 0; index < lattice.size(); ++index) {
      const Voxel voxel = lattice.at(index);
      const Voxel away{voxel[0] - centre[0], voxel[1] - centre[1], voxel[2] - centre[2]};
      if (away[0] * away[0] + away[1] * away[1] + away[2] * away[2] <= square && !(is_cut && away[1] == 0))
        labels[index] = label;
    }
  };
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  for (int ball = 0; ball < balls; ++ball) {
    Voxel centre = lattice.at(below(lattice.size()));
    const std::int64_t radius = below(4);
    const std::int64_t label = 1 + below(3);
    const std::int64_t fate = below(8);
    if (fate != 0) draw(scene.reference, centre, radius * radius, label, false);
    centre[2] += radius == 0 ? below(5) : below(2);
    if (fate != 1) draw(scene.prediction, centre, radius * radius + (fate == 2 ? 20 : 0), label, fate == 3);
  }
  draw(scene.reference, lattice.at(lattice.size() / 2 + 9), 20, unsure, true);
  return scene;
}

void expect_close(double found, double expected) {
  if (std::isfinite(expected)) {
    EXPECT_NEAR(found, expected, 1e-6 * (1 + expected));
  } else {
    EXPECT_TRUE(std::isnan(expected) ? std::isnan(found) : found == expected) << found << " for " << expected;
  }
}

void expect_scores(const Score& score, const InstanceScores& expected) {
  SCOPED_TRACE("score " + score.name);
  ASSERT_TRUE(score.instances.has_value());
  const InstanceScores found = score.instances.value_or(InstanceScores{});
  EXPECT_EQ(std::tuple(found.instance_tp, found.instance_fp, found.instance_fn),
            std::tuple(expected.instance_tp, expected.instance_fp, expected.instance_fn));
  expect_close(found.f1, expected.f1);
  expect_close(found.pq, expected.pq);
  expect_close(found.instance_dice, expected.instance_dice);
  expect_close(found.instance_hd95.value_or(-0.5), expected.instance_hd95.value_or(-0.5));
}

class InstancesOnDevice : public OnDevice {
 protected:
  static std::vector<Score> scores_of(const Scene& scene, const CompareOptions& options) {
    return compare(bytes(scene.prediction, scene.shape), bytes(scene.reference, scene.shape), options);
  }

  /// Returns the matches, false finds and misses of all scores together.
  static Counts expect_right(const Scene& scene, const CompareOptions& options) {
    Counts all;
    for (const Score& score : scores_of(scene, options)) {
      const InstanceScores expected = InstancesByHand(scene, score.labels, options).scores();
      expect_scores(score, expected);
      all = {all.tp + expected.instance_tp, all.fp + expected.instance_fp, all.fn + expected.instance_fn};
    }
    return all;
  }

  static void expect_right_on_seeds(CompareOptions options) {
    options.regions = {{"whole", {1, 2, 3}}, {"core", {1, 3}}, {"edge", {2}}, {"absent", {7}}};
    options.distances = true;
    for (std::uint32_t seed = 0; seed < 4; ++seed) {
      SCOPED_TRACE(seed);
      const bool is_flat = seed == 3;
      options.spacing = is_flat ? std::vector{1.5, 2.0} : std::vector{2.0, 0.75, 1.0};
      options.ignore = seed % 2 == 0 ? std::nullopt : std::optional(unsure);
      const Counts all =
          expect_right(lesions(is_flat ? Shape{70, 90} : Shape{18, 30, 45}, 36, seed), options);
      EXPECT_GT(std::min({all.tp, all.fp, all.fn}), 0) << "the scene lacks a kind of outcome";
    }
  }
};

using SanitizedInstances = InstancesOnDevice;

TEST_P(SanitizedInstances, FollowTheLesionRules) {
  const CompareOptions options{
      .ignore = unsure, .instances = Instances::brats, .lesions = {.dilation = 1, .least_volume = 2}};
  EXPECT_GT(expect_right(lesions({5, 12, 40}, 12, 1), options).tp, 0);
}

FALTUNG_ON_EVERY_DEVICE(SanitizedInstances);

using InstanceMatching = InstancesOnDevice;

TEST_P(InstanceMatching, OfComponents) {
  expect_right_on_seeds({.convention = Convention::medpy, .instances = Instances::components});
}

TEST_P(InstanceMatching, OfLesionsAsForGlioma) { expect_right_on_seeds({.instances = Instances::brats}); }

TEST_P(InstanceMatching, OfLesionsAsForMetastases) {
  expect_right_on_seeds(
      {.instances = Instances::brats, .lesions = {.dilation = 1, .least_volume = 2, .penalty = 100}});
}

// Single voxels try each offset at the rim of the dilation, and at the faces of the volume.
TEST_P(InstanceMatching, OfScatteredVoxelsAtEveryDilation) {
  for (int dilation = 0; dilation <= 3; ++dilation) {
    SCOPED_TRACE(dilation);
    Scene scene{{14, 33, 66}, Labels(30492), Labels(30492)};
    std::mt19937 random(dilation);
    for (int voxel = 0; voxel < 400; ++voxel) scene.prediction[random() % 30492] = 1;
    for (int voxel = 0; voxel < 120 / (1 + dilation); ++voxel) scene.reference[random() % 30492] = 1;
    EXPECT_GT(expect_right(scene, {.instances = Instances::brats,
                                   .lesions = {.dilation = dilation, .least_volume = 0}})
                  .fp,
              0);
  }
}

// Each of 70 rows meets each of 70 columns, which is many more contacts than components.
TEST_P(InstanceMatching, OfLesionsThatAllTouchAllComponents) {
  Scene scene{{140, 140}, {}, {}};
  for (std::int64_t index = 0; index < 19600; ++index) {
    scene.prediction.push_back(index % 2);
    scene.reference.push_back(index / 140 % 2);
  }
  const CompareOptions options{.instances = Instances::brats, .lesions = {.dilation = 0}};
  EXPECT_EQ(expect_right(scene, options), (Counts{.tp = 70}));
}

TEST_P(InstanceMatching, ALesionCountsOnlyAboveTheLeastVolume) {
  Scene scene{{200}, Labels(200), Labels(200)};
  std::fill_n(scene.reference.begin(), 50, 1);
  std::fill_n(scene.reference.begin() + 100, 51, 1);
  scene.prediction[52] = scene.prediction[60] = 1;
  expect_scores(scores_of(scene, {.distances = true, .instances = Instances::brats}).at(0),
                {0, 1, 1, 0, 0, 0, 374});
}

TEST_P(InstanceMatching, AnIouOfAHalfIsNoMatch) {
  const Scene scene{{9}, {1, 1, 0, 0, 0, 1, 1, 0, 0}, {1, 1, 1, 1, 0, 1, 1, 1, 0}};
  expect_scores(scores_of(scene, {.instances = Instances::components}).at(0),
                {1, 1, 1, 0.5, 1.0 / 3, 0.8 / 3, {}});
}

TEST_P(InstanceMatching, OfLabelsAsOneClassWhateverTheirValues) {
  Scene scene = lesions({18, 30, 45}, 36, 5);
  const Lattice lattice(scene.shape);
  scene.prediction = lattice.flood_fill(scene.prediction);
  scene.reference = lattice.flood_fill(scene.reference);
  const CompareOptions options{.regions = {{"early", {1, 2, 3, 4, 5, 6}}},
                               .ignore = 8,
                               .distances = true,
                               .instances = Instances::labels};
  EXPECT_GT(expect_right(scene, options).tp, 5);

  const std::vector<Score> scores = scores_of(scene, options);
  ASSERT_EQ(scores.size(), 2U);
  EXPECT_EQ(scores[0].name, "1");
  EXPECT_EQ(scores[0].counts,
            count_by_hand(
                0, lattice.size(),
                [&](auto index) { return scene.prediction[index] != 0 && scene.prediction[index] != 8; },
                [&](auto index) { return scene.reference[index] != 0; },
                [&](auto index) { return scene.reference[index] != 8; }));
}

TEST_P(InstanceMatching, OfProbabilitiesAgainstAPackedReference) {
  Scene scene = lesions({10, 20, 37}, 20, 6);
  std::vector<double> probabilities;
  for (std::int64_t& label : scene.prediction) {
    probabilities.push_back(0.3 * static_cast<double>(label));
    label = label >= 2 ? 1 : 0;
  }
  for (std::int64_t& label : scene.reference) label = label >= 2 ? 1 : 0;
  const Array bits = pack_mask(bytes(scene.reference, scene.shape));
  const CompareOptions options{.threshold = 0.5, .instances = Instances::brats, .lesions = {.dilation = 1}};
  expect_scores(
      compare(put(probabilities, ElementType::float32, scene.shape), {bits, scene.shape}, options).at(0),
      InstancesByHand(scene, {1}, options).scores());
}

TEST_P(InstanceMatching, TheBackgroundMayBeScored) {
  EXPECT_GT(
      expect_right(lesions({30, 40}, 30, 7), {.labels = Labels{0, 2}, .instances = Instances::components}).tp,
      0);
}

TEST_P(InstanceMatching, ReportsProgressInOrderAndCanBeCancelled) {
  const Scene scene = lesions({30, 40}, 20, 8);
  std::vector<double> shares;
  CompareOptions options{
      .regions = {{"whole", {1, 2, 3}}}, .distances = true, .instances = Instances::components};
  options.on_progress = [&](double done) {
    shares.push_back(done);
    return true;
  };
  (void)scores_of(scene, options);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.at(shares.size() - 1), 1);
  options.on_progress = [](double done) { return done < 0.7; };
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled", [&] { (void)scores_of(scene, options); }));
}

FALTUNG_ON_EVERY_DEVICE(InstanceMatching);

TEST(InstanceOptions, ThatMakeNoSenseAreRefused) {
  const Labels zeros(16);
  const auto refuses = [&](const CompareOptions& options, const char* words, const Shape& shape = {16}) {
    const ConstView view(zeros.data(), shape);
    return fails_with(ErrorKind::invalid_argument, words, [&] { (void)compare(view, view, options); });
  };
  EXPECT_TRUE(refuses({.instances = Instances::components}, "at most three axes", {2, 2, 2, 2}));
  EXPECT_TRUE(refuses({.threshold = 0.5, .instances = Instances::labels}, "take components"));
  EXPECT_TRUE(refuses({.labels = Labels{2}, .instances = Instances::labels}, "name a region"));
  EXPECT_TRUE(refuses({.instances = Instances::brats, .lesions = {.dilation = -1}}, "dilation"));
  EXPECT_TRUE(refuses({.instances = Instances::brats, .lesions = {.least_volume = NAN}}, "least volume"));
  EXPECT_TRUE(refuses({.instances = Instances::brats, .lesions = {.penalty = -1}}, "penalty"));
}

}  // namespace
}  // namespace faltung::test
