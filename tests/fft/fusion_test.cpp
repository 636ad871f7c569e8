// Two passes in one launch.

#include "ops/fft/gpu/fusion.hpp"

#include <gtest/gtest.h>

#include "core/element_traits.hpp"
#include "faltung/fft.hpp"
#include "ops/fft/gpu/executor.hpp"
#include "ops/fft/gpu/schedule.hpp"
#include "ops/fft/reduction.hpp"
#include "reference/fourier.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"
#include "support/guarded_array.hpp"
#include "support/random.hpp"

namespace faltung::fourier {
namespace {

using enum ElementType;

struct Case {
  std::string name;
  Problem problem;
  std::size_t first_fused = 0;
  bool needs_gpu = false;
};

std::ostream& operator<<(std::ostream& stream, const Case& each) { return stream << each.name; }

// The last slab of each is short, and groups hang over the ends of slabs.
std::vector<Case> cases() {
  return {{"planes", {Kind::inverse, float32, {70, 60, 44}, {1, 2}}},
          {"real_inverse", {Kind::real_inverse, float64, {210, 32, 30}, {0, 1, 2}}, 1},
          {"pieces", {Kind::forward, float32, {7, 24'000}, {1}}},
          {"rows_between_pieces", {Kind::inverse, float32, {2100, 512}, {0, 1}}},
          {"real_volume", {Kind::real_forward, float32, {60, 360, 400}, {0, 1, 2}}, 0, true},
          {"wide_volume", {Kind::forward, float64, {50, 256, 256}, {0, 1, 2}}, 0, true}};
}

class FusedPasses : public testing::TestWithParam<std::tuple<std::string, Case>> {};

TEST_P(FusedPasses, MatchTheCpuInEveryRunAndLayout) {
  const auto& [id, each] = GetParam();
  const Problem& problem = each.problem;
  const Accelerator& device = as_accelerator(find_device(id));
  if (problem.real_type == float64 && !device.info.has_float64) GTEST_SKIP() << id << " has no float64";
  if (device.info.is_gpu && !gpu::suits_fusion(device)) GTEST_SKIP() << id << " does not fuse passes";
  if (each.needs_gpu && !device.info.is_gpu) GTEST_SKIP() << "only a GPU holds so many groups at once";
  const Parameters style{{"row_values", 16}, {"column_values", 16}, {"column_lines", 8}, {"fused_lines", 8}};
  const auto passes = gpu::schedule(problem, style, device).value();
  ASSERT_GT(passes.at(each.first_fused).fusion.value().slabs, 2);
  const auto executor = make_gpu_executor(problem, passes, device);

  const auto reference = planner.build({"native", {}}, problem, find_device("cpu"));
  const Array expected(output_type_of(problem), output_shape_of(problem));
  unsigned seed = 0;
  // The passes take turns over Fortran's order, and the runs after it find the counters as they should be.
  for (const test::Arrangement& layout :
       {test::Arrangement{}, {.fortran = true}, {.margin = 1, .reversed = true}}) {
    SCOPED_TRACE(++seed);
    const Array input = test::random_array(input_type_of(problem), input_shape_of(problem), seed);
    reference->run(input, expected, {});
    const test::GuardedArray source(input, layout, id);
    const bool is_in_place = !problem.is_real() && layout.margin == 0;
    const test::GuardedArray apart(expected.type(), expected.shape(), layout, id);
    const test::GuardedArray& out = is_in_place ? source : apart;
    executor->run(source.view(), out.view(), {});
    EXPECT_LT(reference::relative_error(out.elements(), reference::complex_tensor_of(expected)),
              problem.real_type == float64 ? 1e-14 : 1.5e-6);
    EXPECT_TRUE(out.guards_intact());
  }
}

class FusedRuns : public testing::TestWithParam<std::string> {};

TEST_P(FusedRuns, TakeTurnsOnTwoStreams) {
  const std::string& id = GetParam();
  const Problem problem{Kind::inverse, float32, {2100, 512}, {0, 1}};
  const Accelerator& device = as_accelerator(find_device(id));
  if (device.info.is_gpu && !gpu::suits_fusion(device)) GTEST_SKIP() << id << " does not fuse passes";
  const Parameters style{{"row_values", 16}, {"column_values", 16}, {"column_lines", 8}, {"fused_lines", 8}};
  const auto executor = make_gpu_executor(problem, gpu::schedule(problem, style, device).value(), device);
  const std::array streams{device.make_stream(), device.make_stream()};
  std::vector<Array> inputs;
  std::vector<Array> outs;
  for (unsigned run = 0; run < 6; ++run) {
    inputs.push_back(copy_to(test::random_array(complex64, problem.shape, run + 1), id));
    outs.emplace_back(complex64, problem.shape, id);
  }
  for (std::size_t run = 0; run < outs.size(); ++run)
    executor->run(inputs[run], outs[run], streams.at(run % 2).stream);
  for (const OwnedStream& own : streams) device.synchronize(own.stream);
  for (std::size_t run = 0; run < outs.size(); ++run) {
    executor->run(inputs[run], inputs[run], {});
    EXPECT_EQ(
        reference::relative_error(copy_to(outs[run]), reference::complex_tensor_of(copy_to(inputs[run]))), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Every, FusedRuns, testing::ValuesIn(test::accelerators_under_test()),
                         [](const auto& each) { return test::as_test_name(each.param); });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FusedRuns);

INSTANTIATE_TEST_SUITE_P(Every, FusedPasses,
                         testing::Combine(testing::ValuesIn(test::accelerators_under_test()),
                                          testing::ValuesIn(cases())),
                         [](const auto& each) {
                           return test::as_test_name(std::get<0>(each.param) + "_" +
                                                     std::get<1>(each.param).name);
                         });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FusedPasses);

TEST(Fusion, IsChosenForLargeArraysOnCardsWhoseGroupsCanWait) {
  Device card{.memory = Memory::cuda,
              .info = {"cuda:0", "A large GPU", "", true, true, true, 132, std::int64_t{80} << 30},
              .architecture = "some",
              .limits = {227 << 10, 1024, 4096, std::int64_t{80} << 30, 1 << 28},
              .rates = {3e12, 33e12, 17e12},
              .capabilities = {.starts_groups_in_order = true}};
  const auto fuses = [&](ElementType type, std::int64_t side) {
    const Problem problem{.real_type = type, .shape = {side, side, side}, .axes = {0, 1, 2}};
    const std::vector<Recipe> recipes = gpu::solver<"native">().recipes(problem, card);
    return std::ranges::min(recipes, {}, &Recipe::estimated_seconds).parameters.contains("fused_lines");
  };
  EXPECT_TRUE(fuses(float32, 512));
  EXPECT_TRUE(fuses(float64, 256));
  EXPECT_FALSE(fuses(float32, 128));
  card.capabilities.starts_groups_in_order = false;
  EXPECT_FALSE(fuses(float32, 512));
}

}  // namespace
}  // namespace faltung::fourier
