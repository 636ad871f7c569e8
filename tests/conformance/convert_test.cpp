/// Each pair of types and each shape of tile costs a compile, so the layouts share one pair and the pairs one
/// layout.

#include <cmath>
#include <cstring>
#include <limits>

#include "conformance/target.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;

ConstView turned(const ConstView& view, const std::vector<int>& order) {
  Shape shape = view.shape();
  Strides strides = view.strides();
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    shape[axis] = view.shape()[order[axis]];
    strides[axis] = view.strides()[order[axis]];
  }
  return {view.address(), view.type(), shape, strides};
}

struct Convert : testing::TestWithParam<std::string> {
  void SetUp() override { ASSERT_TRUE(find_device_info(GetParam())) << GetParam() << " is absent"; }

  /// Expects 0.5 x - 3, which is exact in float32 for 16-bit x, and no byte changed outside the result.
  static void expect_layout(const Shape& shape, const std::vector<int>& order, const Placement& placement) {
    SCOPED_TRACE(placement.name + ", " + testing::PrintToString(shape) + testing::PrintToString(order));
    const Array image = random_array(int16, shape);
    Tensor expected = reference::tensor_of(turned(image, order));
    for (double& value : expected.values) value = 0.5 * value - 3;
    const std::string home = placement.on_host ? "cpu" : GetParam();
    const GuardedArray source(image, placement.image, home);
    const GuardedArray out(float32, expected.shape, placement.out, home);
    convert(source.view(), out.view(),
            {.scale = 0.5, .offset = -3, .transpose = order, .device = GetParam()});
    synchronize(GetParam());
    EXPECT_TRUE(values_of(out.elements()) == expected.values);
    EXPECT_TRUE(out.guards_intact());
  }

  /// The values repeat, so that they reach the CPU's vector loops too.
  template <class To, class From>
  static void expect_values(const std::vector<From>& values, const std::vector<To>& expected,
                            ConvertOptions options = {}, ElementType from = element_type_of<From>()) {
    constexpr std::int64_t count = 67;
    std::vector<From> source(count);
    for (std::size_t index = 0; index < count; ++index) source[index] = values[index % values.size()];
    options.dtype = options.dtype.value_or(element_type_of<To>());
    const Array result =
        copy_to(convert(copy_to(ConstView(source.data(), from, {count}), GetParam()), options));
    std::vector<To> actual(count);
    std::memcpy(actual.data(), result.data(), count * sizeof(To));
    for (std::size_t index = 0; index < count; ++index) {
      ASSERT_EQ(actual[index], expected[index % expected.size()])
          << name_of(from) << " to " << name_of(result.type()) << " at " << index;
    }
  }
};

struct ConvertSanitized : Convert {};

std::string name_of_device(const testing::TestParamInfo<std::string>& info) {
  return as_test_name(info.param);
}
INSTANTIATE_TEST_SUITE_P(Every, Convert, testing::ValuesIn(devices_under_test()), name_of_device);
INSTANTIATE_TEST_SUITE_P(Every, ConvertSanitized, testing::ValuesIn(devices_under_test()), name_of_device);

TEST_P(ConvertSanitized, Rows) {
  expect_layout({4100}, {}, {});
  expect_layout({4099}, {}, {});
}

TEST_P(ConvertSanitized, Transposes) {
  expect_layout({68, 72}, {1, 0}, {});
  expect_layout({67, 69}, {1, 0}, {});
}

TEST_P(Convert, AnyPlacementKeepsOrTurnsTheImage) {
  for (const Placement& placement : placements()) {
    for (const Shape& shape : {Shape{132, 580}, Shape{131, 580}, Shape{132, 579}, Shape{65, 1025}}) {
      expect_layout(shape, {}, placement);
      expect_layout(shape, {1, 0}, placement);
    }
  }
}

TEST_P(Convert, EveryOrderOfThreeAxes) {
  std::vector<int> order{0, 1, 2};
  do {
    expect_layout({66, 68, 67}, order, {});
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_P(Convert, ColoursAndManyAxes) {
  expect_layout({70, 67, 3}, {1, 0, 2}, {});
  expect_layout({70, 67, 3}, {2, 0, 1}, {});
  expect_layout({3, 70, 67}, {1, 2, 0}, {});
  expect_layout({20, 2, 3, 2, 3, 20}, {5, 4, 3, 2, 1, 0}, {});
}

TEST_P(Convert, WideIntegersStayExactAndSaturate) {
  constexpr auto most = Limits<std::int64_t>::max();
  constexpr auto least = Limits<std::int64_t>::min();
  expect_values<std::uint64_t, std::int64_t>({least, -1, most - 1}, {0, 0, most - 1});
  expect_values<std::int64_t, std::uint64_t>({Limits<std::uint64_t>::max(), most - 1}, {most, most - 1});
  expect_values<std::int8_t, std::int64_t>({least, -129, -5, 256, most}, {-128, -128, -5, 127, 127});
  // Through float64 this would become a tie, and round down.
  expect_values<float, std::int64_t>({(1LL << 60) + (1LL << 36) + 1}, {0x1.000002p60F});
}

TEST_P(Convert, FloatsRoundToEvenAndSaturate) {
  const std::vector<float> values{0.5F, 1.5F, 2.5F, -1.5F, NAN, INFINITY, -1e30F};
  expect_values<std::uint8_t, float>(values, {0, 2, 2, 0, 0, 255, 0});
  expect_values<std::int64_t, float>(
      values, {0, 2, 2, -2, 0, Limits<std::int64_t>::max(), Limits<std::int64_t>::min()});
  expect_values<std::uint8_t, float>(values, {0, 1, 1, 0, 0, 1, 0}, {.dtype = boolean});
}

TEST_P(Convert, HalvesAndBools) {
  expect_values<std::uint16_t, float>({1, -2, 65520, 0x1p-24F, 1 + 0x1p-11F},
                                      {0x3c00, 0xc000, 0x7c00, 1, 0x3c00}, {.dtype = float16});
  expect_values<std::int16_t, std::uint16_t>({0x3e00, 0xfc00, 0x7e00}, {2, -32768, 0}, {}, float16);
  expect_values<float, std::uint8_t>({0, 1, 200}, {0, 1, 1}, {}, boolean);
}

TEST_P(Convert, ScalingRoundsOnce) {
  constexpr float x = 1 + 0x1p-12F;
  expect_values<float, float>({x}, {0x1p-11F + 0x1p-24F}, {.scale = x, .offset = -1});
  if (!find_device_info(GetParam()).value().has_float64) GTEST_SKIP() << "the device has no float64";
  expect_values<std::int32_t, std::int32_t>(
      {(1 << 24) + 1, 1 << 30}, {(1 << 25) + 3, Limits<std::int32_t>::max()}, {.scale = 2, .offset = 1});
  expect_values<float, float>({0x1p-100F}, {0x1p100F}, {.scale = 0x1p200});
}

TEST_P(Convert, ComplexNumbersTakeARealOffset) {
  using Complex = std::complex<float>;
  expect_values<Complex, float>({1, -2}, {{3, 0}, {-3, 0}}, {.scale = 2, .offset = 1});
  expect_values<Complex, Complex>({{1, 2}, {-3, 4}}, {{3, 4}, {-5, 8}}, {.scale = 2, .offset = 1});
  expect_values<Complex, Complex>({{1, 2}, {-3, 4}}, {{2, 4}, {-6, 8}}, {.scale = 2});

  const Array image = random_array(complex64, {70, 67});
  const Array result = copy_to(convert(copy_to(image, GetParam()), {.transpose = {-1, 0}}));
  ASSERT_EQ(result.shape(), (Shape{67, 70}));
  for (std::int64_t index = 0; index < image.size(); ++index) {
    ASSERT_EQ(result.data<Complex>()[index], image.data<Complex>()[index % 70 * 67 + index / 70]);
  }
}

TEST_P(Convert, EmptyArraysAndScalars) {
  EXPECT_EQ(convert(Array(int16, {0, 5}, GetParam()), {.dtype = float32, .transpose = {1, 0}}).shape(),
            (Shape{5, 0}));
  expect_layout({1, 1}, {1, 0}, {});
  const std::int16_t seven = 7;
  EXPECT_EQ(
      *convert(ConstView(&seven, {}), {.dtype = float32, .scale = 2, .device = GetParam()}).data<float>(),
      14);
}

TEST_P(Convert, BadArgumentsAreRefused) {
  const Array image(float32, {4, 6}, GetParam());
  const auto expect_refusal = [](std::string_view cause, const std::function<void()>& call) {
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, cause, call));
  };
  for (const std::vector<int>& order : {std::vector{0}, {0, 0}, {0, 2}, {-3, 1}, {0, 1, 2}}) {
    expect_refusal("name each of them once", [&] { (void)convert(image, {.transpose = order}); });
  }
  expect_refusal("finite", [&] { (void)convert(image, {.scale = NAN}); });
  expect_refusal("imaginary", [&] { (void)convert(Array(complex64, {2}, GetParam()), {.dtype = float32}); });
  expect_refusal("overlaps", [&] { convert(image, image, {.scale = 2}); });
  expect_refusal("gives 6 x 4", [&] {
    convert(image, Array(uint8, {4, 6}, GetParam()), {.transpose = {1, 0}});
  });
  expect_refusal("int8", [&] { convert(image, Array(uint8, {4, 6}, GetParam()), {.dtype = int8}); });
  if (GetParam() == "cpu") return;
  expect_refusal("copy_to", [&] { convert(image, Array(float32, {4, 6})); });
  expect_refusal("copy_to", [&] { (void)convert(image, {.device = "cpu"}); });
}

}  // namespace
}  // namespace faltung::test
