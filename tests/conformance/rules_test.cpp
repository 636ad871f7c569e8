/// The rules of the store that iterative restoration needs, on problems that are not judged.

#include <cmath>

#include "conformance/target.hpp"
#include "ops/convolve/solver.hpp"
#include "runtime/registry.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

FALTUNG_SUITE_ON_EACH_TARGET(SanitizedRules);

TEST_P(SanitizedRules, CombineSumsWithOtherArraysAndUpdateThemInPlace) {
  const Shape shape{20, 70};
  const Triple extents{1, 20, 70};
  const Array image = random_array(float32, shape);
  const Array kernel = random_array(float64, {5, 5}, 2);
  const std::vector<double> sums = reference::convolve(image, kernel, {.correlate = true}).exact.values;
  Array first = random_array(float32, shape, 3);
  const Array second = random_array(float32, shape, 4);
  const Array old = random_array(float32, shape, 5);

  // Returns the output and the second array.
  const auto run = [&](Rule rule, const Constants& constants) {
    const Problem problem{.input = extents,
                          .output = extents,
                          .kernel = {1, 5, 5},
                          .lead = {0, 2, 2},
                          .is_judged = false,
                          .combination = {rule, {float32, float32}}};
    const Device& on = find_device(device());
    const std::array arrays{copy_to(image, device()), copy_to(old, device()), copy_to(first, device()),
                            copy_to(second, device())};
    const auto operand = [&](std::size_t index) {
      return dense_operand(arrays.at(index).address(), extents, float32);
    };
    build_with(values_of(kernel), planner.rank(problem, on, target().method, Effort::estimate).front(),
               problem, on)
        ->run({.input = operand(0),
               .output = operand(1),
               .others = {operand(2), operand(3)},
               .constants = constants},
              {});
    return std::pair(values_of(arrays[1]), values_of(arrays[3]));
  };

  const auto [updated, estimates] = run(Rule::update, {0.5, 0.25, 0.01});
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const double next = old.data<float>()[i] * std::max(1 + sums[i] * first.data<float>()[i], 0.0);
    ASSERT_NEAR(estimates[i], next, 1e-5);
    ASSERT_NEAR(updated[i], std::max(next + 0.5 * (next - second.data<float>()[i]), 0.25 * next + 0.01),
                2e-5);
  }

  first.data<float>()[7] = NAN;
  first.data<float>()[8] = INFINITY;
  const std::vector<double> ratios = run(Rule::ratio, {0.5, 3, 2}).first;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const double sample = first.data<float>()[i];
    ASSERT_NEAR(ratios[i],
                std::isfinite(sample) ? std::max(sample + 0.5, 0.0) / std::max(sums[i] + 3, 2.0) - 1 : 0,
                1e-5);
  }
}

}  // namespace
}  // namespace faltung::test
