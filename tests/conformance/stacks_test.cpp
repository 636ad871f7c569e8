/// Stacks of kernels. Most have 5 x 5 taps, and so share their programs.

#include "conformance/stacks.hpp"

#include "conformance/complex_values.hpp"

namespace faltung::test {
namespace {

const Shape taps{5, 5};
const std::vector<std::string> any_kernels{"bell", "random", "disk", "negative", "ripple"};
const std::vector<std::string> of_one_sign{"bell", "disk", "negative"};
const std::vector<std::string> products_of_lines{"gaussian", "box"};

std::vector<Target> with_separable() {
  std::vector<Target> all = targets();
  std::ranges::copy(separable_targets(), std::back_inserter(all));
  return all;
}

class Stacks : public OnEachTarget {
 protected:
  [[nodiscard]] bool is_separable() const { return target().method == "separable"; }

  [[nodiscard]] Array stack(const Shape& leading, const std::vector<std::string>& names = any_kernels,
                            const Shape& shape = taps) const {
    return stack_of(leading, shape, is_separable() ? products_of_lines : names);
  }

  void expect_items(const ConstView& image, const ConstView& kernels, const ConvolutionOptions& options,
                    const Shape& shape) const {
    const Array out = result_of(image, kernels, options);
    ASSERT_EQ(out.shape(), shape);
    EXPECT_TRUE(each_within_bound(out, image, kernels, options));
  }

  /// <plan(x), y> = <x, adjoint(y)>.
  void expect_adjoint(const ConstView& image, const ConstView& kernels,
                      const ConvolutionOptions& options) const {
    const auto inner_product = [](const ConstView& first, const ConstView& second) {
      const auto conjugated = [](std::complex<double> a, std::complex<double> b) { return a * std::conj(b); };
      const auto left = complex_values_of(first);
      return std::inner_product(left.begin(), left.end(), complex_values_of(second).begin(),
                                std::complex<double>(), std::plus{}, conjugated);
    };
    const Array x = copy_to(image, device());
    ConvolutionPlan plan(x, kernels, on_target(options));
    const Array y = copy_to(random_array(plan.output_type(), plan.output_shape(), 3), device());
    const Array forward = plan.run(x);
    const Array back = plan.adjoint(y);
    ASSERT_EQ(back.shape(), image.shape());
    EXPECT_LE(std::abs(inner_product(forward, y) - inner_product(x, back)),
              1e-6 * std::sqrt(std::abs(inner_product(forward, forward) * inner_product(y, y))));
  }
};

struct SanitizedStacks : Stacks {};

INSTANTIATE_TEST_SUITE_P(Every, Stacks, testing::ValuesIn(with_separable()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Every, SanitizedStacks, testing::ValuesIn(with_separable()),
                         testing::PrintToStringParamName());

TEST_P(SanitizedStacks, ABankAndAKernelForEachItem) {
  expect_items(items_of({}, {12, 40}, {scene_named("crowded stars")}), stack({3}), {.axes = {0, 1}},
               {3, 12, 40});
  expect_items(random_array(float32, {2, 9, 20}), stack({2}), {.boundary = Boundary::reflect, .axes = {1, 2}},
               {2, 9, 20});
}

TEST_P(Stacks, BroadcastByNumPysRule) {
  struct Case {
    Shape image, stack;
    std::vector<int> axes;
    Shape result;
  };
  const std::vector<Case> cases{{{40, 70}, {5}, {0, 1}, {5, 40, 70}},
                                {{6, 40, 70}, {6}, {1, 2}, {6, 40, 70}},
                                {{40, 70, 6}, {6}, {0, 1}, {40, 70, 6}},
                                {{40, 70, 3}, {3}, {0, 1}, {40, 70, 3}},
                                {{2, 4, 40, 70}, {4}, {2, 3}, {2, 4, 40, 70}},
                                {{2, 40, 70, 4}, {4}, {1, 2}, {2, 40, 70, 4}},
                                {{3, 2, 40, 70}, {3, 1}, {2, 3}, {3, 2, 40, 70}},
                                {{2, 1, 40, 70}, {5}, {2, 3}, {2, 5, 40, 70}},
                                {{40, 70, 3}, {4, 1}, {0, 1}, {4, 40, 70, 3}},
                                {{2, 40, 70}, {3, 2}, {1, 2}, {3, 2, 40, 70}},
                                {{40, 70, 6}, {2, 1}, {0, 1}, {2, 40, 70, 6}},
                                {{40, 70}, {2, 3}, {0, 1}, {2, 3, 40, 70}},
                                {{40, 70}, {1}, {0, 1}, {1, 40, 70}},
                                {{0, 40, 70}, {0}, {1, 2}, {0, 40, 70}}};
  const std::vector<Extension> all = extensions();
  std::size_t turn = 0;
  for (const auto& [image, leading, axes, result] : cases) {
    if (is_separable() && image.front() == 0) continue;
    SCOPED_TRACE(testing::PrintToString(image) + " by " + testing::PrintToString(leading));
    const Extension& extension = all[turn++ % all.size()];
    expect_items(
        random_array(float32, image), stack(leading),
        {.boundary = extension.boundary, .fill = extension.fill, .axes = axes, .correlate = turn % 2 == 0},
        result);
  }
}

TEST_P(Stacks, KeepTheRulesOnHardData) {
  std::vector<Painter> scenes;
  for (const char* name : {"stars", "mask", "blob", "crowded stars", "sparse", "terraces"})
    scenes.push_back(scene_named(name));
  scenes.push_back(with_gaps(scene_named("stars"), scene_named("infinities among gaps")));
  const ConvolutionOptions options{.boundary = Boundary::mirror, .axes = {2, 3}};
  expect_items(items_of({2, 7}, {70, 150}, scenes), stack({7}), options, {2, 7, 70, 150});
  expect_items(items_of({7, 1}, {70, 150}, scenes), stack({4}), options, {7, 4, 70, 150});
}

TEST_P(Stacks, InterpolateOverGapsWithEachKernelsOwnSum) {
  std::vector<Painter> scenes;
  for (const char* gaps : {"scattered NaN", "square gaps", "a third NaN"})
    scenes.push_back(with_gaps(scene_named("half zeros"), scene_named(gaps)));
  ConvolutionOptions options{.fill = 2, .axes = {2, 3}, .nan = NanPolicy::preserve};
  expect_items(items_of({2, 3}, {70, 90}, scenes), stack({3}, of_one_sign), options, {2, 3, 70, 90});
  options.normalize = true;
  expect_items(items_of({3, 1}, {70, 90}, scenes), stack({4}, of_one_sign), options, {3, 4, 70, 90});
}

TEST_P(Stacks, FilterVolumesAndLines) {
  expect_items(items_of({2}, {9, 20, 40}, {scene_named("crowded stars")}), stack({2}, any_kernels, {3, 4, 5}),
               {.mode = Mode::full, .axes = {1, 2, 3}}, {2, 11, 23, 44});
  if (is_separable()) return;
  expect_items(items_of({}, {3000}, {scene_named("crowded stars")}), stack({3}, any_kernels, {50}),
               {.mode = Mode::valid, .axes = {0}}, {3, 2951});
}

TEST_P(Stacks, HaveAnAdjointThatSumsOverABank) {
  const auto even = [&](const Shape& leading) { return stack(leading, {"random", "ripple"}); };
  expect_adjoint(random_array(float32, {19, 23}), even({5}), {.axes = {0, 1}});
  expect_adjoint(random_array(float32, {2, 3, 19, 23}), even({3}),
                 {.boundary = Boundary::reflect, .axes = {2, 3}});
  expect_adjoint(random_array(float32, {2, 19, 23, 1}), even({2, 1, 3}),
                 {.mode = Mode::full, .boundary = Boundary::wrap, .axes = {1, 2}});
}

TEST_P(Stacks, MayBeComplex) {
  if (is_separable()) GTEST_SKIP() << "only real kernels are separable";
  const Array kernels = random_array(complex64, {3, 5, 5}, 2);
  const Array image = random_array(complex64, {19, 23});
  const ConvolutionOptions options{.boundary = Boundary::nearest, .axes = {0, 1}, .correlate = true};
  const auto all = complex_values_of(result_of(image, kernels, options));
  for (std::int64_t index = 0; index < 3; ++index) {
    const ConstView kernel(kernels.data() + index * kernels.strides()[0], complex64, taps);
    ConvolutionOptions alone = options;
    alone.device = "cpu";
    const auto expected = complex_values_of(convolve(image, kernel, alone));
    for (std::size_t pixel = 0; pixel < expected.size(); ++pixel)
      ASSERT_LE(std::abs(all.at(index * expected.size() + pixel) - expected[pixel]), 1e-5);
  }
  expect_adjoint(image, kernels, options);
}

TEST(StackShapes, ThatDoNotBroadcastAreShownBoth) {
  const auto refuses = [](const Shape& image, const Shape& kernel, const std::vector<int>& axes,
                          std::string_view cause) {
    return fails_with(ErrorKind::invalid_argument, cause,
                      [&] { (void)convolve(flat_array(image, 1), flat_array(kernel, 1), {.axes = axes}); });
  };
  EXPECT_TRUE(refuses({4, 20, 30}, {3, 5, 5}, {1, 2},
                      "(3 x 5 x 5) does not broadcast against the image (4 x 20 x 30)"));
  EXPECT_TRUE(refuses({20, 30}, {3, 5, 5}, {}, "name the axes"));
  EXPECT_TRUE(refuses({20, 30}, {0, 5, 5}, {0, 1}, "is empty"));
  EXPECT_TRUE(refuses({9, 9, 9, 9}, {3, 3, 3, 3}, {0, 1, 2, 3}, "at most 3"));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "kernel 1 of the stack sums to zero", [] {
    (void)convolve(flat_array({9}, 1), array_of({{2, 2}, {1, 1, 1, -1}}), {.axes = {0}, .normalize = true});
  }));
}

}  // namespace
}  // namespace faltung::test
