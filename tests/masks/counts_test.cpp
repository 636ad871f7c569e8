#include <cmath>
#include <cstring>

#include "core/layout.hpp"
#include "support.hpp"

namespace faltung::test {
namespace {

using enum ElementType;

struct SanitizedCounts : OnDevice {
  static std::vector<Counts> expected(const Labels& predicted, const Labels& actual, std::int64_t items = 1,
                                      std::optional<std::int64_t> ignore = {}) {
    const std::int64_t voxels = std::ssize(actual) / items;
    std::vector<Counts> counts(items);
    for (std::int64_t item = 0; item < items; ++item) {
      counts[item] = count_by_hand(
          item * voxels, (item + 1) * voxels, [&](auto at) { return predicted[at] != 0; },
          [&](auto at) { return actual[at] != 0; }, [&](auto at) { return actual[at] != ignore; });
    }
    return counts;
  }
};

TEST_P(SanitizedCounts, AnyByteButZeroIsTrueInEveryItem) {
  for (const Shape& shape : {Shape{1, 1}, {1, 20011}, {7, 1001}, {5, 3}}) {
    const Labels predicted = random_runs(element_count(shape), {0, 0, 1, 128, 255}, 3, 1);
    const Labels actual = random_runs(element_count(shape), {0, 2, 127}, 5, 2);
    EXPECT_EQ(count_masks(bytes(predicted, shape), bytes(actual, shape), {.batch_axes = 1}),
              expected(predicted, actual, shape[0]));
  }
}

TEST_P(SanitizedCounts, PackedMasksGiveTheSame) {
  const Shape shape{3, 1237};
  const Labels predicted = random_runs(element_count(shape), {0, 9}, 3, 3);
  const Labels actual = random_runs(element_count(shape), {0, 255}, 3, 4);
  const Array bits = pack_mask(bytes(actual, shape));
  const Array on_host = copy_to(bits);
  ASSERT_EQ(bits.shape(), Shape{464});
  for (std::size_t index = 0; index < 8 * 464UL; ++index)
    ASSERT_EQ(on_host.data<std::uint8_t>()[index / 8] >> index % 8 & 1,
              index < actual.size() && actual[index] != 0);

  // The spare bit of the last byte means nothing.
  on_host.data<std::uint8_t>()[463] |= 0x80;
  copy(on_host, bits);
  EXPECT_EQ(count_masks({pack_mask(bytes(predicted, shape)), shape}, {bits, shape}, {.batch_axes = 1}),
            expected(predicted, actual, 3));
  EXPECT_EQ(count_masks(put(predicted, float32, shape), {bits, shape}, {.threshold = 9}),
            expected(predicted, actual));
}

FALTUNG_ON_EVERY_DEVICE(SanitizedCounts);

struct MaskCounts : SanitizedCounts {};

TEST_P(MaskCounts, TenVoxels) {
  const Counts counts =
      count_masks(bytes({1, 1, 1, 0, 0, 0, 0, 0, 0, 0}), bytes({1, 0, 0, 0, 0, 0, 0, 0, 0, 0})).at(0);
  EXPECT_EQ(counts, (Counts{1, 2, 0, 7}));
  EXPECT_DOUBLE_EQ(counts.dice(), 0.5);
  EXPECT_DOUBLE_EQ(counts.iou(), 1.0 / 3);
  EXPECT_DOUBLE_EQ(counts.precision(), 1.0 / 3);
  EXPECT_DOUBLE_EQ(counts.recall(), 1);
  EXPECT_DOUBLE_EQ(counts.specificity(), 7.0 / 9);
  EXPECT_TRUE(std::isnan(Counts{}.dice()));
}

TEST_P(MaskCounts, EveryTypeWithAThresholdAndAnIgnoredLabel) {
  const Labels predicted = random_runs(9001, {0, 1, 2, 3}, 3, 5);
  const Labels actual = random_runs(9001, {0, 1, 2, 14}, 4, 6);
  const auto halved = [](Labels values) {
    for (std::int64_t& value : values) value /= 2;
    return values;
  };
  std::vector types{uint8, float16, int64};
  if (is_cpu()) types.insert(types.end(), {int8, int16, uint16, int32, uint32, uint64, float32, float64});
  for (const ElementType type : types) {
    EXPECT_EQ(count_masks(put(predicted, type), put(actual, type),
                          {.threshold = 1.5, .ignore = 14, .reference_threshold = 1.5}),
              expected(halved(predicted), halved(actual), 1, 7))
        << name_of(type);
    EXPECT_EQ(count_masks(put(predicted, type), put(actual, type),
                          {.threshold = 1e30, .ignore = 270, .reference_threshold = 1e30}),
              expected(Labels(9001), Labels(9001)));
    EXPECT_EQ(count_masks(put(predicted, type), put(actual, type), {.threshold = -1e30, .ignore = -1}),
              expected(Labels(9001, 1), actual));
  }
}

TEST_P(MaskCounts, NothingBelowAThresholdIsTrueAndTheReferenceKeepsAllButZero) {
  const Labels values = random_runs(9001, {-100, -3, -2, 0, 40}, 3, 7);
  Labels kept;
  Labels all_but_zeros;
  Labels sizes;
  for (const std::int64_t value : values) {
    sizes.push_back(std::abs(value));
    kept.push_back(value >= -2 ? 1 : 0);
    all_but_zeros.push_back(value != 0 ? 1 : 0);
  }
  std::vector types{int8, float32};
  if (is_cpu()) types.insert(types.end(), {int16, int32, int64, float16, float64});
  for (const ElementType type : types) {
    EXPECT_EQ(count_masks(put(values, type), put(sizes, type), {.threshold = -2}),
              expected(kept, all_but_zeros))
        << name_of(type);
  }
}

TEST_P(MaskCounts, TheThresholdIsRoundedAndLogitsSpareTheReferencesBackground) {
  const auto repeated = [](std::vector<float> values) {
    while (values.size() < 132) values.push_back(values[values.size() - 4]);
    return put(values, float32);
  };
  EXPECT_EQ(
      count_masks(repeated({0.7F, 0.69F, 1, 0}), repeated({0.8F, 0.7F, 0.2F, 0}), {.threshold = 0.7}).at(0),
      (Counts{33, 33, 33, 33}));
  EXPECT_EQ(
      count_masks(repeated({3, -2, INFINITY, -1}), repeated({1, 0, 1e-5F, -0.5F}), {.threshold = 0}).at(0),
      (Counts{33, 33, 0, 66}));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "the reference holds NaN", [&] {
    (void)count_masks(repeated({0, 0, 0, 0}), repeated({0, NAN, 0, 0}), {.threshold = 0.5});
  }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "threshold", [&] {
    (void)pack_mask(repeated({0, 1, 0.5F, 0}));
  }));
}

TEST_P(MaskCounts, ViewsOfAnyStridesAndAlignment) {
  const Labels predicted = random_runs(60 * 50L, {0, 1}, 3, 7);
  const Labels actual = random_runs(60 * 50L, {0, 1}, 3, 8);
  const Array first = bytes(predicted, {60, 50});
  const Array second = bytes(actual, {60, 50});
  const std::array swap{1, 0};
  EXPECT_EQ(count_masks(transposed(first, swap), transposed(second, swap)), expected(predicted, actual));
  EXPECT_EQ(count_masks(ConstView(advanced(first.address(), 3), uint8, {2997}),
                        ConstView(second.address(), uint8, {2997})),
            expected({predicted.begin() + 3, predicted.end()}, {actual.begin(), actual.end() - 3}));
  EXPECT_EQ(count_masks(copy_to(first), copy_to(second), {.batch_axes = 2, .device = GetParam()}),
            expected(predicted, actual, 3000));
}

TEST_P(MaskCounts, EmptyMasksCountNothing) {
  const Array empty(uint8, {3, 0}, GetParam());
  EXPECT_EQ(count_masks(empty, empty, {.batch_axes = 1}), std::vector<Counts>(3));
  EXPECT_EQ(pack_mask(empty).shape(), Shape{0});
}

TEST_P(MaskCounts, OverTwoToThe32Voxels) {
  const std::int64_t voxels = (std::int64_t{1} << 32) + 77;
  const std::int64_t count = (voxels + 7) / 8;
  const Array ones(uint8, {count});
  std::memset(ones.data(), 0xff, count);
  const Array first = copy_to(ones, GetParam());
  ones.data<std::uint8_t>()[count - 2] = 0;
  const Array second = is_cpu() ? ones : copy_to(ones, GetParam());
  EXPECT_EQ(count_masks({first, {voxels}}, {second, {voxels}}).at(0), (Counts{voxels - 8, 8, 0, 0}));
}

TEST_P(MaskCounts, BadArgumentsAreRefused) {
  const Array mask = bytes({0, 1, 1});
  const auto refuses = [&](const char* words, const MaskView& reference, const CountOptions& options = {}) {
    return fails_with(ErrorKind::invalid_argument, words,
                      [&] { (void)count_masks(mask, reference, options); });
  };
  EXPECT_TRUE(refuses("is 3 and the reference 2", bytes({0, 1})));
  EXPECT_TRUE(refuses("must be real", Array(complex64, {3}, GetParam())));
  EXPECT_TRUE(refuses("a line of 1 uint8", {mask, {3}}));
  EXPECT_TRUE(refuses("no label to ignore", {bytes({1}), {3}}, {.ignore = 1}));
  EXPECT_TRUE(refuses("finite", mask, {.threshold = NAN}));
  EXPECT_TRUE(refuses("batch_axes", mask, {.batch_axes = 2}));
  EXPECT_TRUE(is_cpu() || refuses("the reference is on cpu", copy_to(mask)));
}

FALTUNG_ON_EVERY_DEVICE(MaskCounts);

}  // namespace
}  // namespace faltung::test
