/// The data on which a transform rounds worst, with holes in which that rounding would show.

#include <cmath>
#include <numbers>

#include "conformance/hard_data.hpp"
#include "conformance/target.hpp"

namespace faltung::test {
namespace {

double checkerboard(Site& site) { return std::fmod(site.x + site.y, 2) == 0 ? 1 : -1; }

Painter tone(double along_y, double along_x) {
  return [=](Site& site) { return std::cos(2 * std::numbers::pi * (along_y * site.y + along_x * site.x)); };
}

/// Tiles of the signs of `kernel`, whose correlation with it reaches |k|_1.
Painter matched_patches(const Array& kernel) {
  return [taps = values_of(kernel), shape = kernel.shape()](Site& site) {
    const auto y = static_cast<std::int64_t>(site.y) % shape[0];
    const auto x = static_cast<std::int64_t>(site.x) % shape[1];
    return std::copysign(1.0, taps[y * shape[1] + x]);
  };
}

/// Images of magnitude up to 1, each with the kernels that bring out its rounding.
struct WorstCase {
  std::string name;
  Painter image;
  std::vector<Array> kernels;
};

std::vector<WorstCase> worst_cases(const Shape& shape) {
  const Array delta = kernel_named("delta", shape);
  const Array box = kernel_named("box", shape);
  const Array bell = kernel_named("bell", shape);
  const Array random = kernel_named("random", shape);
  const Painter on_a_bin = tone(3.0 / 16, 5.0 / 32);
  const Painter between_bins = tone(0.1234, 0.3821);
  return {
      {"flat", [](Site&) { return 1.0; }, {delta, box, bell, random}},
      {"nearly flat", [](Site& s) { return 1 - 1e-3 * s.uniform(); }, {delta, box}},
      {"random signs", [](Site& s) { return std::copysign(1.0, s.noise()); }, {delta, bell, random}},
      {"checkerboard", checkerboard, {delta, kernel_of(shape, checkerboard)}},
      {"a tone on a bin", on_a_bin, {delta, kernel_of(shape, on_a_bin)}},
      {"a tone between bins", between_bins, {kernel_of(shape, between_bins)}},
      {"a comb",
       [](Site& s) { return std::fmod(s.x, 4) + std::fmod(s.y, 4) == 0 ? 1.0 : 0.0; },
       {delta, bell}},
      {"spikes", [](Site& s) { return s.uniform() < 3e-4 ? 1.0 : 0.0; }, {delta, box, bell, random}},
      {"matched patches", matched_patches(random), {random}},
  };
}

class WorstRounding : public OnEachTarget {
 protected:
  /// Square holes, each wider than a window, hold positive noise of each of `depths` in turn.
  void expect_clean_holes(ElementType type, const Shape& kernel, const std::vector<double>& depths) const {
    const auto side = static_cast<double>(kernel[1] + 6);
    std::size_t turn = 0;
    for (const WorstCase& worst : worst_cases(kernel)) {
      for (std::size_t index = 0; index < worst.kernels.size(); ++index) {
        const double depth = depths[turn++ % depths.size()];
        SCOPED_TRACE(testing::Message() << worst.name << " under kernel " << index << ", holes of " << depth);
        const Painter painter = [&](Site& site) {
          return site.of_cube(side) < 0.15 ? depth * (1 + site.uniform()) / 2 : 0.9999 * worst.image(site);
        };
        expect_reference(array_of(painted({150, 270}, painter, turn), type), worst.kernels[index],
                         {.boundary = Boundary::wrap, .correlate = true});
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Every, WorstRounding, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

TEST_P(WorstRounding, LeavesExactZeros) {
  expect_clean_holes(float32, {13, 13}, {0});
  expect_clean_holes(float32, {31, 31}, {0});
  expect_clean_holes(float64, {4, 6}, {0});
}

// The depths lie on both sides of the faintest window that can stand on a block's noise floor.
TEST_P(WorstRounding, SparesDimWindows) {
  expect_clean_holes(float32, {13, 13}, {3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5});
  expect_clean_holes(float32, {13, 13}, {1e-4, 3e-5, 5e-3, 1e-6, 2e-3});
  expect_clean_holes(float64, {4, 6}, {1e-4, 1e-5, 1e-6, 1e-7, 1e-8});
}

// Each output in the wings is under the noise floor, but setting them all to zero would break the L2 bound.
TEST_P(WorstRounding, KeepsTheFaintWingsOfALonePoint) {
  const Painter point = [](Site& site) { return site.y == 70 && site.x == 66 ? 3.0 : 0.0; };
  for (const auto& [type, side, wing] : {std::tuple(float32, 125, 1e-5),
                                         {float32, 125, 1e-6},
                                         {float32, 125, 2e-7},
                                         {float32, 31, 1e-6},
                                         {float64, 31, 2e-15}}) {
    SCOPED_TRACE(testing::Message() << side << " taps across, with wings of " << wing);
    const Painter psf = [level = wing](Site& site) {
      return site.squared_radius() == 0 ? 1 : level * (1 + site.uniform()) / 2;
    };
    expect_reference(array_of(painted({150, 270}, point), type), kernel_of({side, side}, psf));
  }
}

}  // namespace
}  // namespace faltung::test
