/// Each path that hard data takes, at sizes for Oclgrind and compute-sanitizer.

#include <cmath>

#include "conformance/hard_data.hpp"
#include "conformance/target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(SanitizedPixels);

Array image_of(const Painter& painter) { return array_of(painted({20, 37}, painter)); }

Array bell() { return kernel_named("bell", {4, 6}); }

/// Noise with `value` in the first and last samples and at one inside.
Painter spotted(double value) {
  return [=](Site& site) {
    const double diagonal = site.x + site.y;
    return diagonal == 0 || diagonal == 19 + 36 || (site.y == 9 && site.x == 20) ? value : 1 + site.uniform();
  };
}

TEST_P(SanitizedPixels, Stars) {
  expect_reference(image_of(spotted(1e9)), bell(), {.boundary = Boundary::reflect});
}

TEST_P(SanitizedPixels, DecayOverManyBands) {
  // Each band has too many samples to be added one by one.
  const Painter decay = [](Site& site) {
    return (1 + site.uniform()) * std::pow(1e-5, std::floor(site.x / 15));
  };
  expect_reference(array_of(painted({40, 58}, decay)), bell());
}

TEST_P(SanitizedPixels, Mask) {
  expect_reference(image_of([](Site& site) { return site.of_cube(9) < 0.4 ? 1.0 : 0.0; }), bell());
}

TEST_P(SanitizedPixels, PropagatedNan) { expect_reference(image_of(spotted(NAN)), bell(), {.fill = NAN}); }

TEST_P(SanitizedPixels, InterpolatedNan) {
  expect_reference(image_of(spotted(NAN)), kernel_named("positive", {4, 6}), {.nan = NanPolicy::interpolate});
}

TEST_P(SanitizedPixels, Infinity) {
  for (const NanPolicy nan : {NanPolicy::propagate, NanPolicy::interpolate})
    expect_reference(image_of(spotted(INFINITY)), bell(), {.boundary = Boundary::wrap, .nan = nan});
}

TEST_P(SanitizedPixels, TinyWeights) {
  const Painter island = [](Site& site) { return site.squared_radius() < 0.3 ? site.uniform() : NAN; };
  expect_reference(image_of(island), bell(), {.fill = NAN, .nan = NanPolicy::interpolate});
}

TEST_P(SanitizedPixels, ShortLineInGroupsOfAFewThreads) {
  const Painter painter = [](Site& site) { return site.x == 20 ? 1e9 : site.x < 9 ? 0 : site.uniform(); };
  expect_reference(array_of(painted({50}, painter)), kernel_named("positive", {9}));
}

TEST_P(SanitizedPixels, Volume) {
  const Painter painter = [](Site& site) {
    const double diagonal = site.x + site.y + site.z;
    return diagonal == 0 ? NAN : diagonal == 3 + 6 + 13 ? 1e9 : site.x < 7 ? 0 : site.uniform();
  };
  expect_reference(array_of(painted({4, 7, 14}, painter)), kernel_named("bell", {3, 4, 5}),
                   {.boundary = Boundary::nearest});
}

}  // namespace
}  // namespace faltung::test
