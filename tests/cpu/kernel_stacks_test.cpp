// Banks and channels with their own kernels have vector code of their own, for each instruction set.

#include "cpu/every_target.hpp"
#include "cpu/trial.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::test {
namespace {

using KernelStacks = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(KernelStacks);

TEST_P(KernelStacks, GiveEachItemItsKernel) {
  const std::pair<Triple, Triple> shapes[] = {{{1, 70, 130}, {1, 5, 7}},
                                              {{1, 90, 40}, {1, 13, 1}},
                                              {{6, 10, 30}, {3, 2, 4}},
                                              {{1, 1, 3000}, {1, 1, 33}}};
  for (const auto& [input, kernel] : shapes) {
    for (const bool is_bank : {false, true}) {
      Trial trial(input, kernel, 2);
      trial.problem.boundary = Boundary::reflect;
      trial.use_stack(3, is_bank);
      for (const std::string_view method : {"direct", "fft"}) EXPECT_TRUE(trial.passes(method)) << is_bank;
    }
  }
}

TEST_P(KernelStacks, MayBelongToInterleavedChannels) {
  for (const std::int64_t channels : {2, 3, 4}) {
    for (const std::int64_t width : {9, 37, 402}) {
      for (const Triple& kernel : {Triple{1, 3, 3}, {1, 1, 4}, {1, 5, 2}}) {
        Trial trial({1, 11, width}, kernel);
        if (kernel[y_axis] == 5) trial.use_float64();
        trial.storage = Storage::interleaved;
        trial.use_stack(channels, false);
        EXPECT_TRUE(trial.passes("direct")) << channels;
      }
    }
  }
}

TEST(LargeStacks, AreDerivedByTheThreadsInLittleMemory) {
  const Parameters blocks{{"block_y", 128}, {"block_x", 128}};
  for (const bool is_bank : {false, true}) {
    Trial trial({1, 12, 20}, {1, 5, 5});
    trial.use_stack(200, is_bank);
    set_num_threads(3);
    const auto executor = build_with(trial.taps, {"fft", blocks}, trial.problem, cpu_device());
    const std::vector<double> result = trial.run("fft", blocks);
    set_num_threads(0);
    EXPECT_LT(executor->scratch_bytes(), 2 << 20);
    const std::vector<double> exact = trial.exact();
    for (std::size_t index = 0; index < exact.size(); ++index) {
      const std::size_t scale = 1 + index / volume(trial.problem.output);
      ASSERT_NEAR(result[index], exact[index], 1e-5 * static_cast<double>(scale));
    }
  }
}

}  // namespace
}  // namespace faltung::test
