#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "cpu/every_target.hpp"
#include "cpu/trial.hpp"

namespace faltung::test {
namespace {

using OnePass = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(OnePass);

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Its kernel is the product of lines that `tap()` fills.
template <class Tap>
Trial separable_trial(const Triple& input, const Triple& kernel, std::int64_t batch, Tap tap) {
  Trial trial(input, kernel, batch);
  trial.problem.is_separable = true;
  trial.taps = {1};
  for (const std::int64_t length : kernel) {
    std::vector<double> line(length);
    std::ranges::generate(line, tap);
    std::vector<double> product;
    for (const double outer : trial.taps) {
      for (const double inner : line) product.push_back(outer * inner);
    }
    trial.taps = product;
  }
  return trial;
}

TEST_P(OnePass, MatchesThePlainSumOnRandomProblems) {
  std::mt19937 generator(1);
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(generator() % limit); };
  constexpr std::array markers{std::numeric_limits<double>::quiet_NaN(), infinity, -infinity, 0x1p60};
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    const bool is_flat = below(2) == 0;
    const bool is_box = below(3) == 0;
    Trial trial = separable_trial(
        {1 + below(is_flat ? 2 : 7), 1 + below(is_flat ? 80 : 9), 1 + below(70)},
        {is_flat ? 1 : 2 + below(3), 2 + below(is_flat ? 15 : 4), (is_flat ? 2 : 1) + below(15)},
        1 + below(3), [&] { return is_box ? 0.75 : static_cast<double>(below(8)) - 2.5; });
    Problem& problem = trial.problem;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      problem.lead[axis] = below(problem.kernel[axis]);
      problem.output[axis] =
          std::max<std::int64_t>(1, problem.input[axis] + problem.lead[axis] - below(problem.kernel[axis]));
    }
    problem.boundary = static_cast<Boundary>(below(5));
    problem.fill = round % 5 == 0 ? markers[below(4)] : static_cast<double>(below(2)) / 2;
    trial.storage = static_cast<Storage>(below(5));
    if (below(2) == 0) trial.use_float64();
    if (below(2) == 0) trial.samples[below(std::ssize(trial.samples))] = markers[below(4)];
    EXPECT_TRUE(trial.passes("separable"));
  }
}

TEST_P(OnePass, HandlesManyTilesLongLinesAndBoxes) {
  const std::pair<Triple, Triple> shapes[] = {{{1, 3, 2200}, {1, 2, 5}}, {{70, 36, 8}, {3, 3, 2}},
                                              {{1, 4, 40}, {1, 2, 300}}, {{1, 320, 3}, {1, 300, 2}},
                                              {{30, 4, 9}, {13, 3, 2}},  {{1, 3, 90}, {1, 2, 151}}};
  for (const auto& [input, kernel] : shapes) {
    for (int boundary = 0; boundary < 5; ++boundary) {
      int count = 0;
      Trial trial = separable_trial(input, kernel, 1, [&] { return 1.0 + ++count % 3 * (boundary % 2); });
      trial.problem.boundary = static_cast<Boundary>(boundary);
      EXPECT_TRUE(trial.passes("separable"));
    }
  }
}

TEST_P(OnePass, SumsWholeNumbersExactly) {
  for (const std::int64_t size : {3, 7, 13}) {
    for (const bool is_wide : {false, true}) {
      int count = 0;
      Trial trial = separable_trial({1, 20, 50}, {1, size, size}, 1,
                                    [&] { return size == 7 ? 2.0 + ++count % 2 : 1.0; });
      if (is_wide) trial.use_float64();
      for (double& sample : trial.samples) sample = std::rint(100 * sample);
      EXPECT_EQ(trial.run("separable"), trial.exact());
    }
  }
}

}  // namespace
}  // namespace faltung::test
