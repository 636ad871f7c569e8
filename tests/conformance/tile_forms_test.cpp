/// Hard data under each way in which tile-fft fills a transform. The planner takes only one for a problem.

#include <cmath>
#include <complex>

#include "conformance/complex_values.hpp"
#include "conformance/hard_data.hpp"
#include "ops/convolve/solver.hpp"
#include "ops/convolve/taps.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

/// A tile with NaN alone is finished at once, while its neighbour with a star is done again.
double stars_beside_gaps(Site& site) {
  const double chance = site.uniform();
  return chance < 1.5e-4 ? NAN : chance < 3e-4 ? 1e9 : 1 + site.uniform();
}

class TileForms : public testing::TestWithParam<std::string> {
 protected:
  static void expect_rules(const Shape& shape, const Shape& kernel_shape, const Parameters& parameters,
                           NanPolicy nan) {
    std::vector<Scene> scenes{{"stars beside gaps", stars_beside_gaps}};
    for (const std::string name : {"crowded stars", "blob", "mask", "dim holes"})
      scenes.push_back({name, scene_named(name)});
    for (const Scene& gaps : gap_patterns())
      scenes.push_back({gaps.name, with_gaps(&Site::noise, gaps.painter)});
    const Array kernel = kernel_named("bell", kernel_shape);
    const std::vector<Extension> all = extensions();
    for (std::size_t turn = 0; const Scene& scene : scenes) {
      const Extension& extension = all[turn++ % all.size()];
      SCOPED_TRACE(scene.name + ", " + extension.name + ", " + to_string(parameters));
      const ConvolutionOptions options{.boundary = extension.boundary, .fill = extension.fill, .nan = nan};
      const Array image = array_of(painted(shape, scene.painter, turn));
      const Reduction reduction = reduce(image, kernel, options);
      const auto executor = build_with(read_taps(reduction, kernel).on_host.front(), {"tile-fft", parameters},
                                       reduction.problem, find_device(GetParam()));
      const Array out(float32, shape, GetParam());
      for_each_batch(reduction, copy_to(image, GetParam()), out,
                     [&](const Operands& operands) { executor->run(operands, {}); });
      EXPECT_TRUE(within_bound(out, reference::convolve(image, kernel, options)));
    }
  }
};

TEST_P(TileForms, PairsAndHalvesOfPlanesKeepTheRules) {
  for (const NanPolicy nan : {NanPolicy::propagate, NanPolicy::interpolate}) {
    Parameters parameters{{"height", 32}, {"width", 32}, {"values", 16}};
    expect_rules({230, 210}, {13, 13}, parameters, nan);
    parameters["halves"] = 1;
    expect_rules({230, 210}, {13, 13}, parameters, nan);
    expect_rules({130, 110}, {41, 6}, parameters, nan);  // The kernel reaches into the second half.
  }
}

TEST_P(TileForms, HalvesOfALineKeepTheRules) {
  expect_rules({20'000}, {50}, {{"height", 1}, {"width", 1024}, {"values", 16}, {"halves", 1}},
               NanPolicy::propagate);
}

TEST_P(TileForms, ComplexTilesKeepTheirNanBesideAStar) {
  const Array real = array_of(painted({280, 410}, stars_beside_gaps));
  Array image(complex64, real.shape());
  std::ranges::transform(values_of(real), image.data<std::complex<float>>(),
                         [](double value) { return std::complex<float>(std::complex(value, 1.0)); });
  Array kernel(complex64, {13, 13});
  std::ranges::transform(values_of(kernel_named("positive", {13, 13})), kernel.data<std::complex<float>>(),
                         [](double tap) { return std::complex<float>(std::complex(tap, tap * tap)); });
  const auto actual = complex_values_of(
      convolve(copy_to(image, GetParam()), kernel, {.method = "tile-fft", .device = GetParam()}));
  const std::vector<double> expected = reference::convolve(real, flat_array({13, 13}, 1)).exact.values;
  std::int64_t wrong = 0;
  for (std::size_t i = 0; i < actual.size(); ++i)
    wrong += static_cast<int>(std::isnan(std::abs(actual[i])) != std::isnan(expected[i]));
  EXPECT_EQ(wrong, 0);
}

INSTANTIATE_TEST_SUITE_P(Every, TileForms, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param) + "_tile_fft"; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(TileForms);

}  // namespace
}  // namespace faltung::test
