/// Everyday inputs on which a plain FFT gives wrong answers, each held to what its user would check.

#include <algorithm>
#include <cmath>

#include "conformance/hard_data.hpp"
#include "conformance/target.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

const Shape image_shape{150, 270};

class PixelCases : public OnEachTarget {
 protected:
  [[nodiscard]] bool has_float64() const { return find_device_info(device()).value().has_float64; }

  /// On a sky of 0.01, under a bell of 31 x 31, every output at which `counts` is within 1e-3 of its own
  /// value.
  void expect_own_values(const std::function<bool(Site&)>& is_spot, double spot,
                         const Painter& counts) const {
    const Array image =
        array_of(painted(image_shape, [&](Site& s) { return is_spot(s) ? spot : 0.01 + 0.002 * s.noise(); }));
    const Array kernel = kernel_named("bell", {31, 31});
    const Array result = result_of(image, kernel);
    const auto expected = reference::convolve(image, kernel);
    EXPECT_TRUE(within_bound(result, expected));
    const std::vector<double> out = values_of(result);
    const std::vector<double> counted = painted(image_shape, counts).values;
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (counted[i] == 0) continue;
      const double exact = expected.exact.values[i];
      ASSERT_NEAR(out[i], exact, 1e-3 * exact) << "output " << i;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Every, PixelCases, testing::ValuesIn(targets()), testing::PrintToStringParamName());

bool is_the_spot(Site& site) { return site.y == 70 && site.x == 100; }

double everywhere(Site&) { return 1; }

TEST_P(PixelCases, OneStarLeavesEveryPixelItsOwnValue) { expect_own_values(is_the_spot, 1e7, everywhere); }

TEST_P(PixelCases, AStarInEveryWindowLeavesEveryPixelItsOwnValue) {
  for (const double pitch : {31, 24}) {
    SCOPED_TRACE(pitch);
    const auto is_star = [=](Site& s) { return std::fmod(s.y, pitch) == 15 && std::fmod(s.x, pitch) == 15; };
    expect_own_values(is_star, 1e7, everywhere);
  }
}

TEST_P(PixelCases, AMarkerLeavesThePixelsOutsideItsWindowTheirOwnValues) {
  const Painter outside = [](Site& s) { return std::abs(s.y - 70) > 15 || std::abs(s.x - 100) > 15; };
  for (const double marker : {-9999.0, -0x1p31, 1e15}) {
    SCOPED_TRACE(marker);
    expect_own_values(is_the_spot, marker, outside);
  }
}

/// 1 within `radius` of a non-zero sample, and else 0.
std::vector<double> dilated(const Tensor& mask, std::int64_t radius) {
  const std::int64_t height = mask.shape[0];
  const std::int64_t width = mask.shape[1];
  std::vector<double> result(mask.values.size());
  for (std::int64_t index = 0; index < height * width; ++index) {
    if (mask.values[index] == 0) continue;
    for (std::int64_t dy = -radius; dy <= radius; ++dy) {
      const std::int64_t y = index / width + dy;
      if (y < 0 || y >= height) continue;
      const auto reach = static_cast<std::int64_t>(std::sqrt(radius * radius - dy * dy));
      const auto row = result.begin() + y * width;
      std::fill(row + std::max<std::int64_t>(index % width - reach, 0),
                row + std::min(index % width + reach + 1, width), 1);
    }
  }
  return result;
}

TEST_P(PixelCases, AMaskUnderADiskGivesExactlyTheDilatedMask) {
  // The lone sample reaches some outputs through one tap, while the blobs reach others through thousands.
  const Tensor mask = painted(image_shape, [](Site& s) {
    return (s.x + s.y < 110 && s.of_cube(19) < 0.6) || (s.y == 147 && s.x == 266) ? 1.0 : 0.0;
  });
  // Elsewhere each size costs a compile.
  const Shape radii = device() == "cpu" ? Shape{4, 5, 7, 10, 15, 24, 40, 63, 100} : Shape{4, 15, 100};
  for (const std::int64_t radius : radii) {
    const auto r = static_cast<double>(radius);
    const Array disk = kernel_of({2 * radius + 1, 2 * radius + 1}, [=](Site& s) {
      return (s.y - r) * (s.y - r) + (s.x - r) * (s.x - r) <= r * r ? 1.0 : 0.0;
    });
    const std::vector<double> expected = dilated(mask, radius);
    ASSERT_GT(std::ranges::count(expected, 0), 100);
    for (const ElementType type : {uint8, float32, float64}) {
      if (type == float64 && !has_float64()) continue;
      std::vector<double> signs = values_of(result_of(array_of(mask, type), disk));
      for (double& value : signs) value = value == 0 ? 0 : value / std::abs(value);
      EXPECT_TRUE(signs == expected) << "radius " << radius << " on " << name_of(type);
    }
  }
}

TEST_P(PixelCases, MeanSquaresAndBlurredPointsAreNeverNegative) {
  const Painter squares = [](Site& s) { return s.of_cube(50) < 0.5 ? 0 : std::pow(100 * s.noise(), 2); };
  const Painter point = [](Site& s) { return is_the_spot(s) ? 1e4 : 0; };
  for (const Painter& painter : {squares, point}) {
    const Array image = array_of(painted(image_shape, painter));
    const Array kernel = kernel_named("bell", {31, 31});
    const Array out = result_of(image, kernel);
    EXPECT_EQ(std::ranges::min(values_of(out)), 0);
    EXPECT_TRUE(within_bound(out, reference::convolve(image, kernel)));
  }
}

TEST_P(PixelCases, AMovingAverageOfAStepStartsAtTheStep) {
  const Tensor step = painted({2000}, [](Site& site) { return site.x < 1000 ? 0.0 : 1.0; });
  for (const ElementType type : {float32, float64}) {
    if (type == float64 && !has_float64()) continue;
    const auto out =
        values_of(result_of(array_of(step, type), kernel_named("box", {50}), {.mode = Mode::full}));
    EXPECT_EQ(std::ranges::find_if(out, [](double value) { return value != 0; }) - out.begin(), 1000);
    EXPECT_NEAR(out.at(1000), 0.02, 2e-5);
  }
}

// Scaling by a power of two changes no rounding, so equal bits show that both images took the same path.
TEST_P(PixelCases, Float64ValuesNear1e20AreTreatedAsThoseNear1) {
  if (!has_float64()) GTEST_SKIP() << "the device has no float64";
  const auto near = [](double scale) {
    return array_of(painted({40, 70}, [=](Site& site) { return scale * (1 + site.uniform()); }), float64);
  };
  const Array kernel = kernel_named("gaussian", {161, 161});
  const ConvolutionOptions options{.boundary = Boundary::reflect};
  const Array large = result_of(near(0x1p66), kernel, options);
  EXPECT_TRUE(within_bound(large, reference::convolve(near(0x1p66), kernel, options)));
  std::vector<double> scaled = values_of(result_of(near(1), kernel, options));
  for (double& value : scaled) value *= 0x1p66;
  EXPECT_TRUE(values_of(large) == scaled);
}

}  // namespace
}  // namespace faltung::test
