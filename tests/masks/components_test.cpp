#include "faltung/components.hpp"

#include <cmath>

#include "flood_fill.hpp"

namespace faltung::test {
namespace {

/// Each voxel has one of `choices` with the chance `density`, and is else 0.
Labels noise(const Shape& shape, double density, const Labels& choices, std::uint32_t seed) {
  std::mt19937 random(seed);
  Labels values(Lattice(shape).size());
  for (std::int64_t& value : values)
    value = static_cast<double>(random() % 1000) < 1000 * density ? choices[random() % choices.size()] : 0;
  return values;
}

class ComponentsOnDevice : public OnDevice {
 protected:
  static void expect_fill(const Components& found, const Labels& labels, const Shape& shape) {
    const Labels expected = Lattice(shape).flood_fill(labels);
    ASSERT_EQ(found.numbers.shape(), shape);
    const Array numbers = copy_to(found.numbers);
    EXPECT_EQ(Labels(numbers.data<std::int32_t>(), numbers.data<std::int32_t>() + numbers.size()), expected);
    EXPECT_EQ(found.count, std::ranges::max(expected));
  }

  static void expect_right(const Labels& labels, const Shape& shape, ElementType type = ElementType::uint8) {
    expect_fill(label_components(put(labels, type, shape)), labels, shape);
  }
};

using SanitizedComponents = ComponentsOnDevice;

TEST_P(SanitizedComponents, MatchAFloodFill) {
  const Shape shape{4, 9, 70};
  expect_right(noise(shape, 0.35, {1, 2}, 1), shape);
}

FALTUNG_ON_EVERY_DEVICE(SanitizedComponents);

using LabelComponents = ComponentsOnDevice;

TEST_P(LabelComponents, MatchAFloodFillAtEveryDensityAndWidth) {
  std::uint32_t seed = 0;
  for (const Shape& shape : std::vector<Shape>{
           {1}, {200}, {37, 31}, {40, 32}, {64, 1}, {6, 7, 33}, {9, 1, 64}, {11, 12, 1}, {12, 13, 97}}) {
    for (const double density : {0.0, 0.05, 0.1, 0.4, 0.9, 1.0}) {
      SCOPED_TRACE(testing::PrintToString(shape) + " " + std::to_string(density));
      expect_right(noise(shape, density, {1}, ++seed), shape);
      expect_right(noise(shape, density, {1, 7, 200}, ++seed), shape);
    }
    expect_right(random_runs(Lattice(shape).size(), {0, 0, 1, 2}, 90, ++seed), shape);
  }
}

// Near a tenth, components just begin to span the volume, by the most crooked paths.
TEST_P(LabelComponents, JoinAcrossTheSharesOfManyThreads) {
  const Shape shape{70, 90, 130};
  expect_right(noise(shape, 0.1, {1}, 1), shape);
  expect_right(noise(shape, 0.5, {1}, 2), shape);
}

TEST_P(LabelComponents, TeethThatMeetOnlyInTheLastRowAreOne) {
  const Shape shape{300, 201};
  Labels comb(Lattice(shape).size());
  for (std::int64_t index = 0; index < std::ssize(comb); ++index)
    comb[index] = index % 201 % 2 == 0 || index / 201 == 299 ? 1 : 0;
  const Components found = label_components(bytes(comb, shape));
  EXPECT_EQ(found.count, 1);
  expect_fill(found, comb, shape);
}

TEST_P(LabelComponents, TellWideLabelsApart) {
  const Shape shape{5, 8, 40};
  expect_right(noise(shape, 0.6, {-1, 1, (std::int64_t{1} << 32) + 1, std::int64_t{1} << 40}, 3), shape,
               ElementType::int64);
}

TEST_P(LabelComponents, OfThresholdedAndPackedMasks) {
  const Shape shape{5, 8, 45};
  const Labels tenths = noise(shape, 0.3, {2, 6, 9}, 4);
  std::vector<double> probabilities;
  Labels mask;
  for (const std::int64_t tenth : tenths) {
    probabilities.push_back(0.1 * static_cast<double>(tenth));
    mask.push_back(tenth > 5 ? 1 : 0);
  }
  expect_fill(label_components(put(probabilities, ElementType::float32, shape), {.threshold = 0.5}), mask,
              shape);
  const Array bits = pack_mask(bytes(mask, shape));
  expect_fill(label_components({bits, shape}), mask, shape);
}

TEST_P(LabelComponents, AreNumberedInCOrderWhateverTheStrides) {
  const Labels labels = noise({30, 20}, 0.3, {1}, 5);
  Labels turned;
  for (std::int64_t index = 0; index < 600; ++index) turned.push_back(labels[index % 30 * 20 + index / 30]);
  const Array stored = bytes(labels, {30, 20});
  expect_fill(label_components(ConstView(stored.address(), stored.type(), {20, 30}, {1, 20})), turned,
              {20, 30});
}

TEST_P(LabelComponents, OfHostDataComeBackToTheHost) {
  const Shape shape{6, 50};
  const Labels labels = noise(shape, 0.4, {1, 2}, 6);
  const Components found = label_components(ConstView(labels.data(), shape), {.device = GetParam()});
  EXPECT_EQ(found.numbers.memory(), Memory::host);
  expect_fill(found, labels, shape);
}

TEST_P(LabelComponents, OfAnEmptyArrayAreNone) {
  EXPECT_EQ(label_components(Array(ElementType::uint8, {3, 0}, GetParam())).count, 0);
}

TEST_P(LabelComponents, RefuseWhatIsNoLabelVolume) {
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "4 axes", [] {
    (void)label_components(bytes(Labels(16), {2, 2, 2, 2}));
  }));
  const Array fractions = put(std::vector{0.0, 0.5}, ElementType::float32);
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_argument, "not whole", [&] { (void)label_components(fractions); }));
  const ConstView vast(fractions.address(), ElementType::uint8, {2048, 1024, 1024}, {0, 0, 0});
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "under 2^31", [&] { (void)label_components(vast); }));
}

FALTUNG_ON_EVERY_DEVICE(LabelComponents);

}  // namespace
}  // namespace faltung::test
