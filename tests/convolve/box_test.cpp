#include <gtest/gtest.h>

#include <cmath>

#include "ops/convolve/gpu/box.hpp"
#include "ops/convolve/taps.hpp"
#include "recipes.hpp"
#include "runtime/registry.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/fake_accelerator.hpp"
#include "support/guarded_array.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using namespace convolution;
using enum ElementType;

Array box_of(const Shape& shape, double tap = 0.25) {
  return reference::array_of({shape, std::vector(element_count(shape), tap)});
}

/// Mostly zeros, which a running sum that subtracted would not give back after a bright sample or a NaN.
Array sparse_image(const Shape& shape) {
  reference::Tensor image = reference::tensor_of(random_array(float32, shape));
  for (std::size_t index = 0; index < image.values.size(); ++index) {
    if (index % 97 > 2) image.values[index] = 0;
  }
  image.values[image.values.size() / 3] = 1e30;
  image.values[image.values.size() / 2 + 20] = NAN;
  return reference::array_of(image);
}

Problem problem_of(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options = {}) {
  const Reduction reduction = reduce(image, kernel, options);
  return problem_with(reduction, read_taps(reduction, kernel));
}

class Boxes : public testing::TestWithParam<std::string> {
 protected:
  static void expect_right(const Candidate& candidate, const ConstView& image, const ConstView& kernel,
                           const ConvolutionOptions& options) {
    const GuardedArray input(image, {.margin = 2}, GetParam());
    const Reduction reduction = reduce(input.view(), kernel, options);
    const GuardedArray out(reduction.output_type, reduction.output_shape, {.margin = 2}, GetParam());
    const Kernels kernels = read_taps(reduction, kernel);
    const auto executor = build_with(kernels.on_host.front(), candidate, problem_with(reduction, kernels),
                                     find_device(GetParam()));
    for_each_batch(reduction, input.view(), out.view(),
                   [&](const Operands& operands) { executor->run(operands, {}); });
    EXPECT_TRUE(within_bound(out.elements(), reference::convolve(image, kernel, options)))
        << to_string(image.shape()) << " * " << to_string(kernel.shape());
    EXPECT_TRUE(out.guards_intact());
  }

  /// Its tile has 256 samples in each line.
  static Candidate small_tile() { return {"direct", {{"threads", 64}, {"lanes", 4}}}; }
};
class SanitizedBoxes : public Boxes {};

TEST_P(SanitizedBoxes, SumAlongEitherAxis) {
  expect_right(small_tile(), sparse_image({5, 300}), box_of({1, 37}), {.boundary = Boundary::reflect});
  expect_right(small_tile(), sparse_image({300, 5}), box_of({37, 1}), {.boundary = Boundary::reflect});
}

TEST_P(Boxes, TakeEveryWidthThatLeavesARunOfOutputs) {
  for (const std::int64_t taps : {16, 17, 31, 32, 33, 100, 241}) {
    for (const Mode mode : {Mode::same, Mode::full, Mode::valid}) {
      expect_right(small_tile(), sparse_image({2, 6, 530}), box_of({1, taps}), {.mode = mode, .fill = 3});
      expect_right(small_tile(), sparse_image({530, 6}), box_of({taps, 1}, -2), {.mode = mode});
    }
  }
  expect_right(small_tile(), sparse_image({6, 9}), box_of({1, 50}), {.boundary = Boundary::wrap});
}

TEST_P(Boxes, OfTheWidestSizeKeepTheErrorBoundOnAFlatImage) {
  const Array image = box_of({1, 5000}, 0.1);
  const Array kernel = box_of({1, 4096}, 1.0 / 3);
  const std::vector<Recipe> recipes = gpu::box_recipes(problem_of(image, kernel), find_device(GetParam()));
  if (recipes.empty()) GTEST_SKIP() << "the device has no tile that long";
  expect_right({"direct", recipes.front().parameters}, image, kernel, {.boundary = Boundary::nearest});
}

TEST_P(Boxes, ServeThePassesOfASeparableKernel) {
  const Candidate passes{"separable", {}};
  expect_right(passes, sparse_image({90, 4, 100}), box_of({70, 2, 80}), {.fill = 3});
  expect_right(passes, sparse_image({90, 100}), box_of({70, 80}), {.fill = 3, .nan = NanPolicy::interpolate});
}

TEST_P(Boxes, GiveWayToOtherTapsAndReturn) {
  const Array image = sparse_image({6, 700});
  const Array input = copy_to(image, GetParam());
  const Array box = box_of({1, 200});
  const Array uneven = random_array(float64, {1, 200});
  ConvolutionPlan plan(input, box, {.method = "direct"});
  EXPECT_NE(plan.explain().find("lanes="), std::string::npos);
  for (const Array* kernel : {&box, &uneven, &box}) {
    plan.set_kernel(*kernel);
    EXPECT_TRUE(within_bound(plan.run(input), reference::convolve(image, *kernel, {})));
  }
}

TEST(WideBoxes, AreSummedByRunsAndNotByTransforms) {
  const FakeAccelerator device(typical_gpu());
  float unread = 0;
  const ConstView image(Address{Memory::host, &unread}, float32, {8192, 8192});
  const auto best_for = [&](const Shape& kernel, const char* method) {
    return planner.rank(problem_of(image, box_of(kernel)), device, method, Effort::estimate).front();
  };
  for (const std::int64_t side : {101, 255}) {
    EXPECT_EQ(best_for({side, side}, "auto").method, "separable") << side;
    // As the pass along y is planned.
    EXPECT_TRUE(gpu::sums_boxes(best_for({side, 1}, "direct").parameters)) << side;
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Boxes, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });
INSTANTIATE_TEST_SUITE_P(Every, SanitizedBoxes, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Boxes);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SanitizedBoxes);

}  // namespace
}  // namespace faltung::test
