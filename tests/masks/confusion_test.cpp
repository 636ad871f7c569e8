#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

#include "support.hpp"

namespace faltung::test {
namespace {

using enum ElementType;

struct SanitizedConfusion : OnDevice {
  static void expect_right(const Labels& predicted, const Labels& actual, ElementType first,
                           ElementType second, std::optional<std::int64_t> ignore = {}) {
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> counts;
    std::set<std::int64_t> labels;
    for (std::size_t index = 0; index < actual.size(); ++index) {
      if (actual[index] == ignore) continue;
      ++counts[{predicted[index], actual[index]}];
      labels.insert({predicted[index], actual[index]});
    }
    std::vector<LabelPair> pairs;
    pairs.reserve(counts.size());
    for (const auto& [pair, count] : counts) pairs.push_back({pair.first, pair.second, count});
    const ConfusionMatrix matrix =
        confusion_matrix(put(predicted, first), put(actual, second), {.ignore = ignore});
    EXPECT_EQ(matrix.labels, Labels(labels.begin(), labels.end()));
    EXPECT_TRUE(matrix.pairs == pairs) << matrix.pairs.size() << " pairs for " << pairs.size();
  }
};

TEST_P(SanitizedConfusion, ByteLabels) {
  for (const std::int64_t count : {1, 15, 5003})
    expect_right(random_runs(count, {0, 1, 104, 127, 128, 255}, 40, 1),
                 random_runs(count, {0, 1, 200, 255}, 9, 2), uint8, uint8);
}

// Oclgrind cannot run the 128-bit integers that LLVM makes of two 64-bit labels.
TEST_P(SanitizedConfusion, LabelsOf32Bits) {
  expect_right(random_runs(3001, {0, 3, -1, 1 << 30}, 7, 3), random_runs(3001, {0, 2, 70'000}, 7, 4), int32,
               int32);
}

FALTUNG_ON_EVERY_DEVICE(SanitizedConfusion);

struct Confusion : SanitizedConfusion {};

TEST_P(Confusion, LargeSparseLabelsWithOneIgnored) {
  const Labels wide{
      0, 3, -1, 1L << 32, (1L << 32) + 1, std::numeric_limits<std::int64_t>::min(), (1L << 62) + 1};
  expect_right(random_runs(3001, wide, 7, 3), random_runs(3001, {0, -5, 255, 1 << 24}, 7, 4), int64, float32,
               255);
}

TEST_P(Confusion, MorePairsThanTheFirstTablesHold) {
  Labels every(256);
  std::iota(every.begin(), every.end(), 0);
  for (const std::int64_t count : {4000, 2'100'000})
    expect_right(random_runs(count, every, 1, 5), random_runs(count, every, 30, 6), uint8, uint8);
  Labels distinct(200'000);
  std::iota(distinct.begin(), distinct.end(), 1L << 40);
  expect_right(distinct, random_runs(200'000, every, 2, 7), int64, float32, 255);
}

TEST_P(Confusion, FloatsAreRoundedOrRefused) {
  const Array predicted = put(Labels{1, 2, 3}, int64);
  const auto matrix_with = [&](float value) {
    return confusion_matrix(predicted, put(std::vector{0.9999F, value, 254.9999F}, float32), {.ignore = 255});
  };
  EXPECT_EQ(matrix_with(2.0001F).pairs, (std::vector<LabelPair>{{1, 1, 1}, {2, 2, 1}}));
  for (const float value : {2.5F, 2.01F, NAN, INFINITY, 1e30F})
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "the reference holds", [&] {
      (void)matrix_with(value);
    })) << value;
}

TEST_P(Confusion, ScoresLabelsAndRegions) {
  const std::vector<Score> scores =
      compare(bytes({0, 1, 1, 2, 3, 0}), bytes({0, 1, 2, 2, 0, 4}), {.regions = {{"both", {2, 1, 2}}}});
  ASSERT_EQ(scores.size(), 5);
  EXPECT_EQ(scores[0].name, "1");
  EXPECT_EQ(scores[0].counts, (Counts{1, 1, 0, 4}));
  EXPECT_EQ(scores[3].counts, (Counts{0, 0, 1, 5}));
  EXPECT_EQ(scores[4].name, "both");
  EXPECT_EQ(scores[4].counts, (Counts{3, 0, 0, 3}));
  EXPECT_FALSE(scores[0].distances);

  const std::vector<Score> chosen = compare(bytes({0, 1}), bytes({0, 1}), {.labels = Labels{9, 0, 9}});
  ASSERT_EQ(chosen.size(), 2);
  EXPECT_TRUE(std::isnan(chosen[0].counts.dice()));
  EXPECT_EQ(chosen[1].counts, (Counts{1, 0, 0, 1}));
}

TEST_P(Confusion, IgnoredVoxelsLeaveBothMasks) {
  const std::vector<Score> scores =
      compare(put(Labels{1, 1}, int64), put(Labels{1, 255}, float32), {.ignore = 255});
  ASSERT_EQ(scores.size(), 1);
  EXPECT_EQ(scores[0].counts, (Counts{1, 0, 0, 0}));
}

TEST_P(Confusion, OverTwoToThe32Voxels) {
  if (!find_device_info(GetParam()).value().is_gpu) GTEST_SKIP() << "4 GiB of labels are left to GPUs";
  const std::int64_t voxels = (std::int64_t{1} << 32) + 77;
  const Array on_host(uint8, {voxels});
  std::memset(on_host.data(), 3, voxels);
  const Array first = copy_to(on_host, GetParam());
  on_host.data<std::uint8_t>()[voxels - 2] = 0;
  const Array second = copy_to(on_host, GetParam());
  EXPECT_EQ(confusion_matrix(first, second).pairs, (std::vector<LabelPair>{{3, 0, 1}, {3, 3, voxels - 1}}));
  EXPECT_EQ(count_masks(first, second).at(0), (Counts{voxels - 1, 1, 0, 0}));
}

FALTUNG_ON_EVERY_DEVICE(Confusion);

TEST(Compare, ABoolOperandMakesBothMasks) {
  const std::array predicted{true, true, false};
  const std::array<std::uint8_t, 3> actual{255, 0, 0};
  const std::vector<Score> scores =
      compare(ConstView(predicted.data(), {3}), ConstView(actual.data(), {3}), {.device = "cpu"});
  ASSERT_EQ(scores.size(), 1);
  EXPECT_EQ(scores[0].name, "1");
  EXPECT_EQ(scores[0].counts, (Counts{1, 1, 0, 1}));
}

TEST(Compare, TheLargestUnsignedLabelKeepsItsName) {
  const std::uint64_t label = ~std::uint64_t{0};
  EXPECT_EQ(compare(ConstView(&label, {1}), ConstView(&label, {1}), {.device = "cpu"}).at(0).name,
            "18446744073709551615");
}

TEST(Compare, BadOptionsAreRefused) {
  const std::uint8_t label = 1;
  const auto refuses = [&](const char* words, const CompareOptions& options, const Shape& shape = {1, 1}) {
    return fails_with(ErrorKind::invalid_argument, words,
                      [&] { (void)compare(ConstView(&label, shape), ConstView(&label, shape), options); });
  };
  EXPECT_TRUE(refuses("3 values", {.spacing = {1, 2, 3}}));
  EXPECT_TRUE(refuses("spacing", {.spacing = {1, 0}}));
  EXPECT_TRUE(refuses("spacing", {.spacing = {NAN}}));
  EXPECT_TRUE(refuses("tolerance", {.tolerance = -1}));
  EXPECT_TRUE(refuses("one to three", {.distances = true}, {}));
  EXPECT_TRUE(refuses("taken for a label", {.regions = {{"12", {1}}}}));
  EXPECT_TRUE(refuses("two regions", {.regions = {{"a", {1}}, {"a", {2}}}}));
  EXPECT_TRUE(refuses("no labels", {.regions = {{"a", {}}}}));
  EXPECT_TRUE(refuses("only the label 1", {.regions = {{"a", {2}}}, .threshold = 0.5}));
}

}  // namespace
}  // namespace faltung::test
