/// How the fft method deals blocks out to waves, which small images never fill.

#include "conformance/stacks.hpp"
#include "core/layout.hpp"
#include "ops/convolve/gpu/fft_passes.hpp"
#include "ops/convolve/taps.hpp"
#include "runtime/registry.hpp"
#include "support/allocation_limit.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

struct InWaves : testing::TestWithParam<std::string> {
  /// `waves` has the places and the blocks that a wave must take, where memory holds `room` blocks.
  static void expect_right(const ConstView& image, const Array& kernels, const ConvolutionOptions& options,
                           const Triple& block, std::int64_t room, std::array<std::int64_t, 2> waves) {
    const Device& device = find_device(GetParam());
    const Array input = copy_to(image, GetParam());
    const Reduction reduction = reduce(input, kernels, options);
    const Candidate candidate{
        "fft",
        {{"depth", block[0]}, {"height", block[1]}, {"width", block[2]}, {"planes", 0}, {"values", 16}}};
    const AllocationLimit limit(device, room * gpu::block_bytes(reduction.problem, block));
    const gpu::FftPasses passes(reduction.problem, candidate.parameters, device);
    ASSERT_EQ((std::array{passes.places_per_wave, passes.blocks_per_wave}), waves);
    ASSERT_EQ(passes.borrows, block[z_axis] == 1);
    const auto executor =
        build_with(read_taps(reduction, kernels).on_host.front(), candidate, reduction.problem, device);
    const Array out(float32, reduction.output_shape, GetParam());
    for_each_batch(reduction, input, out, [&](const Operands& operands) { executor->run(operands, {}); });
    EXPECT_TRUE(each_within_bound(out, image, kernels, options));
  }
};

TEST_P(InWaves, ABankSharesThePassesBeforeTheProduct) {
  const Array image = items_of({2, 1}, {6, 20, 150}, {scene_named("half zeros"), scene_named("stars")});
  const Array kernels = stack_of({3}, {3, 4, 5}, {"random", "bell"});
  const ConvolutionOptions options{.axes = {2, 3, 4}};
  expect_right(image, kernels, options, {16, 16, 64}, 17, {3, 9});
  expect_right(image, kernels, options, {16, 16, 64}, 4, {1, 2});
}

TEST_P(InWaves, TheChannelsOfAPlaceGoTogether) {
  const Array planar = items_of({3}, {400, 200}, {scene_named("half zeros"), scene_named("stars")});
  const Array image(float32, {400, 200, 3});
  copy(transposed(ConstView(planar), std::vector{1, 2, 0}), image);
  const Array kernel = stack_of({}, {21, 5}, {"random"});
  expect_right(image, kernel, {.axes = {0, 1}}, {1, 256, 64}, 8, {2, 6});
  expect_right(image, kernel, {.axes = {0, 1}}, {1, 256, 64}, 13, {4, 12});
}

// Rows 214 to 233 belong to the first two rows of blocks.
TEST_P(InWaves, ABlockAnswersForTheRowsThatItBorrows) {
  const Array kernel = stack_of({}, {21, 5}, {"bell"});
  for (const double odd : {0.5, 1e9, double{NAN}}) {
    const Array image = array_of(painted(
        {600, 200}, [&](Site& site) { return site.y == 230 && site.x == 30 ? odd : 1 + site.uniform(); }));
    expect_right(image, kernel, {.axes = {0, 1}}, {1, 256, 64}, 7, {6, 6});
    expect_right(image, kernel, {.boundary = Boundary::reflect, .axes = {0, 1}}, {1, 256, 64}, 4, {3, 3});
  }
}

INSTANTIATE_TEST_SUITE_P(Every, InWaves, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param) + "_fft"; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(InWaves);

}  // namespace
}  // namespace faltung::test
