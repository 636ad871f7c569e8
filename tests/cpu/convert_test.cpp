#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "core/layout.hpp"
#include "cpu/every_target.hpp"
#include "cpu/offsets.hpp"
#include "faltung/error.hpp"
#include "memory/cpu/element.hpp"
#include "memory/host_copy.hpp"

namespace faltung::test {
namespace {

using Convert = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(Convert);

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  std::vector<To> result(values.size());
  convert_on_host(ConstView(values.data(), {std::ssize(values)}), View(result.data(), {std::ssize(values)}));
  return result;
}

/// Values on every edge of rounding and saturation.
std::vector<double> edges() {
  std::vector<double> values{nan, infinity, -infinity, 1e300, -1e300};
  for (int exponent = -26; exponent <= 65; ++exponent) {
    for (const double offset : {-1.5, -1.0, -0.5, 0.0, 0.5, 1.0}) {
      values.push_back(std::ldexp(1, exponent) + offset);
      values.push_back(-values.back());
    }
  }
  return values;
}

TEST_P(Convert, RoundsHalfToEvenAndSaturates) {
  const std::vector<float> values{0.5, 1.5,      2.5,       -0.5, -1.5, 254.5, 255.5, 1e30, -1e30,
                                  NAN, INFINITY, -INFINITY, 3,    4,    5,     6,     127.5};
  EXPECT_EQ(converted<std::uint8_t>(values),
            (std::vector<std::uint8_t>{0, 2, 2, 0, 0, 254, 255, 255, 0, 0, 255, 0, 3, 4, 5, 6, 128}));
  EXPECT_EQ(converted<std::int8_t>(values),
            (std::vector<std::int8_t>{0, 2, 2, 0, -2, 127, 127, 127, -128, 0, 127, -128, 3, 4, 5, 6, 127}));
  EXPECT_EQ(converted<std::int64_t>(std::vector{0x1p63, -0x1p63, nan}),
            (std::vector<std::int64_t>{INT64_MAX, INT64_MIN, 0}));
}

TEST_P(Convert, KeepsWideIntegersExact) {
  EXPECT_EQ(converted<std::uint64_t>(std::vector<std::int64_t>{INT64_MAX - 1, -1}),
            (std::vector<std::uint64_t>{INT64_MAX - 1, 0}));
  EXPECT_EQ(converted<std::int64_t>(std::vector<std::uint64_t>{UINT64_MAX, (1ULL << 60U) + 1}),
            (std::vector<std::int64_t>{INT64_MAX, (1LL << 60U) + 1}));
}

TEST(Half, HasTheIeeeValuesAndRoundsOnceToEven) {
  EXPECT_EQ(from_half({0x0001}), 0x1p-24);
  EXPECT_EQ(from_half({0xbc00}), -1);
  EXPECT_EQ(from_half({0x7bff}), 65504);
  EXPECT_EQ(from_half({0x7c00}), infinity);
  EXPECT_TRUE(std::isnan(from_half(to_half(nan))));
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const auto next = static_cast<std::uint16_t>(bits + 1);
    const double value = from_half({bits});
    const double middle = (value + (next == 0x7c00 ? 65536 : from_half({next}))) / 2;
    ASSERT_EQ(to_half(-value).bits, bits | 0x8000U);
    ASSERT_EQ(to_half(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(to_half(middle).bits, bits % 2 == 0 ? bits : next);
    ASSERT_EQ(to_half(std::nextafter(middle, infinity)).bits, next);
  }
}

/// Dense rows take the vector loops, and rows with gaps on both sides take the element's definition.
TEST_P(Convert, GivesTheSameInVectorsAsByElement) {
  const std::vector<double> values = edges();
  const Shape shape{std::ssize(values)};
  const auto through = [&](ElementType from, ElementType to, std::int64_t from_gap, std::int64_t to_gap) {
    std::vector<std::byte> first(20 * values.size());
    std::vector<std::byte> second(first.size());
    const View source(first.data() + 1, from, shape, {size_of(from) + from_gap});
    const View destination(second.data() + 1, to, shape, {size_of(to) + to_gap});
    std::vector<double> result(values.size());
    convert_on_host(ConstView(values.data(), shape), source);
    convert_on_host(source, destination);
    convert_on_host(destination, View(result.data(), shape));
    std::ranges::replace_if(
        result, [](double value) { return std::isnan(value); }, 0.123);
    return result;
  };
  constexpr int real_types = static_cast<int>(ElementType::float64) + 1;
  for (int pair = 0; pair < real_types * real_types; ++pair) {
    const auto from = static_cast<ElementType>(pair / real_types);
    const auto to = static_cast<ElementType>(pair % real_types);
    const std::vector<double> expected = through(from, to, 1, 1);
    EXPECT_TRUE(through(from, to, 0, 0) == expected) << name_of(from) << " to " << name_of(to);
    EXPECT_TRUE(through(from, to, 0, 1) == expected) << name_of(from) << " to strided " << name_of(to);
  }
}

TEST_P(Convert, TakesAnyNonZeroByteForTrue) {
  const std::uint8_t bytes[] = {0, 1, 255};
  std::vector<float> result(3);
  convert_on_host(ConstView(bytes, ElementType::boolean, {3}), View(result.data(), {3}));
  EXPECT_EQ(result, (std::vector<float>{0, 1, 1}));
}

TEST_P(Convert, WidensToComplexButNeverDropsAnImaginaryPart) {
  using Wide = std::complex<double>;
  EXPECT_EQ(converted<Wide>(std::vector<std::int16_t>{-3}), std::vector{Wide(-3, 0)});
  EXPECT_EQ(converted<Wide>(std::vector{std::complex(1.5F, 2.0F)}), std::vector{Wide(1.5, 2)});
  EXPECT_THROW(converted<double>(std::vector{Wide(1, 0)}), Error);
}

void expect_copied(const ConstView& source) {
  std::vector<double> result(source.size());
  const View destination(result.data(), source.shape());
  convert_on_host(source, destination);
  std::int64_t wrong = 0;
  for (std::int64_t index = 0; index < std::ssize(result); ++index) {
    const std::int64_t element = offset_of(source, index) / size_of(source.type());
    wrong += result[index] != source.data<std::int32_t>()[element] ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0) << to_string(source.shape()) << " at strides " << to_string(source.strides());
}

TEST(HostCopy, FollowsEveryOrderOfAxes) {
  for (const Shape& shape : {Shape{3, 301, 517}, Shape{40, 1, 70}, Shape{2, 2, 2}}) {
    std::vector<std::int32_t> values(element_count(shape));
    std::iota(values.begin(), values.end(), 0);
    const ConstView source(values.data(), shape);
    std::vector<int> order{0, 1, 2};
    do {
      expect_copied(transposed(source, order));
    } while (std::ranges::next_permutation(order).found);
  }
}

TEST(HostCopy, FollowsNegativeAndZeroStrides) {
  std::vector<std::int32_t> values(600);
  std::iota(values.begin(), values.end(), 1);
  expect_copied(ConstView(&values.back(), {20, 30}, {-120, -4}));
  expect_copied(ConstView(values.data(), {20, 7, 30}, {0, 8, 0}));
  expect_copied(ConstView(values.data(), {}));
  expect_copied(ConstView(values.data(), {0, 5}));
}

TEST(HostCopy, RefusesDifferentShapes) {
  std::vector<float> values(12);
  EXPECT_THROW(convert_on_host(ConstView(values.data(), {2, 3}), View(&values[6], {3, 2})), Error);
}

}  // namespace
}  // namespace faltung::test
