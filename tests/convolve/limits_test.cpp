// The planner's choices for cards that are not at hand, built on a device that only records them.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "ops/convolve/gpu/band_blocks.hpp"
#include "ops/convolve/solver.hpp"
#include "recipes.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/fake_accelerator.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

Device small_gpu(std::int64_t shared_kibibytes) {
  return {.memory = Memory::opencl,
          .info = {"opencl:0", "A small GPU", "", true, false, true, 8, std::int64_t{4} << 30},
          .architecture = "small",
          .limits = {shared_kibibytes << 10, 256, 1024, 1 << 30, 1 << 27},
          .rates = {50e9, 500e9, 0}};
}

Problem same_size(const Triple& image, const Triple& kernel, ElementType type = ElementType::float32) {
  return {.input = image,
          .output = image,
          .kernel = kernel,
          .lead = {kernel[0] / 2, kernel[1] / 2, kernel[2] / 2},
          .input_type = type};
}

/// Lines, images and volumes, with extents spread evenly over the octaves.
std::vector<Problem> seeded_problems() {
  std::mt19937 random(1);
  const auto up_to = [&](double most) {
    return std::llround(std::pow(most, static_cast<double>(random()) / 0x1p32));
  };
  constexpr std::array types{ElementType::uint8, ElementType::int16, ElementType::float32};
  std::vector<Problem> problems;
  for (int index = 0; index < 30; ++index) {
    const ElementType type = types.at(index % types.size());
    problems.push_back(same_size({1, 1, up_to(1e7)}, {1, 1, up_to(1025)}, type));
    problems.push_back(same_size({1, up_to(8192), up_to(8192)}, {1, up_to(255), up_to(255)}, type));
    problems.push_back(
        same_size({up_to(256), up_to(512), up_to(512)}, {up_to(31), up_to(31), up_to(31)}, type));
  }
  for (const Triple& kernel : {Triple{1, 1, 1}, {1, 255, 255}, {1, 1, 1025}, {1, 1025, 1}, {1, 256, 1}}) {
    for (const std::int64_t side : {1, 8192}) problems.push_back(same_size({1, side, side}, kernel));
  }
  return problems;
}

std::unique_ptr<Executor> build_best(const Problem& problem, const Device& device, std::string_view method) {
  const std::vector<double> taps(volume(problem.kernel), 1);
  return build_with(taps, rank_candidates(planner.search(problem, device, method)).at(0), problem, device);
}

class SmallCard : public testing::TestWithParam<int> {
  PrivateCache cache_;
};

TEST_P(SmallCard, EverySolverFitsItsLimits) {
  const FakeAccelerator device(small_gpu(GetParam()));
  for (const Problem& problem : seeded_problems()) {
    for (const std::string& method : methods_of(planner, device.info.id)) {
      if (method == "separable") continue;  // Its passes are the other solvers'.
      if (method == "tensor") continue;     // A small card has no tensor cores.
      SCOPED_TRACE(
          fmt::format("{} on {} with {} taps", method, to_string(problem.input), to_string(problem.kernel)));
      ASSERT_EQ(planner.objection_to(method, problem, device).value_or(""), "");
      for (const Recipe& recipe : planner.solver(method, device).recipes(problem, device)) {
        ASSERT_TRUE(std::isfinite(recipe.estimated_seconds) && recipe.estimated_seconds > 0);
      }
      EXPECT_LE(build_best(problem, device, method)->scratch_bytes(), device.limits.allocation_bytes);
    }
  }
  ASSERT_FALSE(device.compiled().empty());
  for (const ProgramSource& program : device.compiled()) {
    EXPECT_LE(program.shared_bytes, device.limits.shared_bytes) << program.entry;
    EXPECT_LE(program.threads, device.limits.group_size) << program.entry;
    for (const auto& [name, type] : program.types) EXPECT_NE(type, ElementType::float64) << program.entry;
  }
}

TEST_P(SmallCard, RefusesFloat64) {
  Problem problem = same_size({1, 64, 64}, {1, 3, 3});
  problem.sum_type = ElementType::float64;
  for (const std::string& method : planner.names()) {
    EXPECT_EQ(planner.objection_to(method, problem, small_gpu(GetParam())).value_or(""),
              "the device has no float64");
  }
}

INSTANTIATE_TEST_SUITE_P(SharedKibibytes, SmallCard, testing::Values(32, 48),
                         testing::PrintToStringParamName());

TEST(TinyCard, IsRefusedWithTheCause) {
  Device few_threads = small_gpu(32);
  few_threads.limits.group_size = 16;
  for (const Device& device : {few_threads, small_gpu(1)}) {
    for (const std::string& method : planner.names()) {
      const auto objection = planner.objection_to(method, same_size({1, 64, 64}, {1, 3, 3}), device);
      EXPECT_TRUE(objection.value_or("").ends_with("too small")) << method;
    }
  }
}

TEST(Scratch, StaysWithinWhatEachMethodPromises) {
  const PrivateCache cache;
  Device roomy = typical_gpu();
  roomy.limits.shared_bytes = 227 << 10;
  for (Device description : {roomy, typical_gpu(), small_gpu(32)}) {
    const FakeAccelerator device(description);
    description.info.has_float64 = false;
    const FakeAccelerator without_second_try(description);
    for (const std::int64_t side : {2048, 8192}) {
      for (const std::int64_t taps : {2, 3, 7, 15, 31, 63, 100, 127, 191, 255}) {
        SCOPED_TRACE(fmt::format("{} taps on {}, {} shared bytes", taps, side, device.limits.shared_bytes));
        const Problem problem = same_size({1, side, side}, {1, taps, taps});
        const std::int64_t image = 4 * (side + taps - 1) * (side + taps - 1);
        const std::int64_t passes = image * 24 / 10;
        const std::int64_t hard_spectrum = gpu::choose_band_blocks(problem, device, passes).spectra_bytes();
        EXPECT_LE(build_best(problem, without_second_try, "fft")->scratch_bytes(),
                  passes + hard_spectrum + (1 << 20));
        EXPECT_LE(build_best(problem, device, "fft")->scratch_bytes(), 2 * passes);
        EXPECT_LE(build_best(problem, device, "direct")->scratch_bytes(), 1 << 20);
        EXPECT_LE(build_best(problem, device, "tile-fft")->scratch_bytes(), 4 * side * side + (8 << 20));
      }
    }
  }
}

}  // namespace
}  // namespace faltung::test
