/// What a plan promises beyond one right result: reuse, private state and modest memory.

#include <algorithm>
#include <cmath>
#include <future>
#include <limits>

#include "conformance/target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Plans);

TEST_P(Plans, ServeImagesOfAnyStrides) {
  const Shape shape{70, 132};
  const Array kernel = random_array(float32, {3, 3}, 1);
  ConvolutionPlan plan(Array(float32, shape, device()), kernel, on_target());
  std::uint64_t seed = 2;
  for (const Arrangement& arrangement :
       {Arrangement{}, {.margin = 1}, {.reversed = true}, {.fortran = true}}) {
    const Array image = random_array(float32, shape, seed++);
    const GuardedArray input(image, arrangement, device());
    const Array out = plan.run(input.view());
    EXPECT_EQ(out.memory(), input.view().memory());
    EXPECT_TRUE(within_bound(out, reference::convolve(image, kernel), Data::random));
  }
}

TEST_P(Plans, ForgetExceptionalSamplesBetweenRuns) {
  const Array clean = random_array(float32, {70, 132}, 1);
  const Array spoiled = copy_to(clean);
  spoiled.data<float>()[4000] = std::numeric_limits<float>::quiet_NaN();
  const Array kernel = random_array(float32, {4, 6}, 2);
  ConvolutionPlan plan(clean, kernel, on_target());
  for (const Array& image : {spoiled, clean, spoiled}) {
    EXPECT_TRUE(within_bound(plan.run(image), reference::convolve(image, kernel)));
  }
}

TEST_P(Plans, KeepTheirOwnCopyOfTheKernel) {
  const Array image = random_array(float32, {19, 23}, 1);
  const Array first_taps = random_array(float32, {13, 13}, 2);
  const Array second_taps = random_array(float32, {13, 13}, 3);
  const Array kernel = copy_to(first_taps, device());
  ConvolutionPlan first(image, kernel, on_target());
  copy(second_taps, kernel);
  ConvolutionPlan second(image, kernel, on_target());
  EXPECT_TRUE(within_bound(first.run(image), reference::convolve(image, first_taps)));
  EXPECT_TRUE(within_bound(second.run(image), reference::convolve(image, second_taps)));
}

TEST_P(Plans, QueuedRunsTakeEffectInOrder) {
  const Array image = random_array(float32, {70, 132}, 1);
  const Array delay = array_of({{3, 3}, {0, 0, 0, 0, 0, 0, 0, 1, 0}});
  const Array front = copy_to(image, device());
  const Array back(float32, image.shape(), device());
  ConvolutionPlan plan(front, delay, on_target({.boundary = Boundary::wrap}));
  for (int pair = 0; pair < 3; ++pair) {
    plan.run(front, back);
    plan.run(back, front);
  }
  auto expected = values_of(image);
  std::rotate(expected.begin(), expected.end() - 6 * image.shape()[1], expected.end());
  const auto out = values_of(front);
  for (std::size_t i = 0; i < out.size(); ++i) ASSERT_NEAR(out[i], expected[i], 6e-5) << "at " << i;
}

TEST_P(Plans, TwoThreadsEachGetTheirOwnKernel) {
  const Array image = copy_to(flat_array({8, 8}, 1), device());
  const auto wrong_results = [&](double tap) {
    const Array kernel = flat_array({3, 3}, tap);
    std::int64_t wrong = 0;
    for (int call = 0; call < 1000; ++call) {
      const auto out = values_of(convolve(image, kernel, on_target({.boundary = Boundary::nearest})));
      wrong += std::ranges::count_if(out, [&](double value) { return !(std::abs(value - 9 * tap) < 1e-3); });
    }
    return wrong;
  };
  auto ones = std::async(std::launch::async, wrong_results, 1.0);
  auto twos = std::async(std::launch::async, wrong_results, 2.0);
  EXPECT_EQ(ones.get(), 0);
  EXPECT_EQ(twos.get(), 0);
}

TEST_P(Plans, LargeKernelNeedsMemoryNearTheImageSize) {
  const Array image = random_array(float32, {200, 200}, 1);
  const Array kernel = random_array(float32, {125, 125}, 2);
  ConvolutionPlan plan(image, kernel, on_target());
  // Room for a few arrays padded to 512 x 512. A matrix of all windows would be 15625 images.
  EXPECT_LE(plan.scratch_bytes(), 32 * image.size() * size_of(float32)) << plan;
  EXPECT_TRUE(within_bound(plan.run(image), reference::convolve(image, kernel), Data::random));
}

}  // namespace
}  // namespace faltung::test
