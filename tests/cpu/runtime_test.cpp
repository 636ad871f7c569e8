#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

#include "faltung/error.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::test {
namespace {

TEST(ParallelFor, VisitsEachIndexOnceAndNeverSharesAWorker) {
  std::vector<int> visits(20000);
  std::array<std::atomic<int>, 3> inside{};
  std::atomic<int> clashes = 0;
  parallel_for(std::ssize(visits), 3, [&](std::int64_t index, int worker) {
    clashes += inside.at(worker)++;
    ++visits[index];
    --inside.at(worker);
  });
  EXPECT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
  EXPECT_EQ(clashes, 0);
}

TEST(ParallelFor, PassesOnWhatTheWorkThrows) {
  const auto work = [](std::int64_t index, int /*worker*/) {
    if (index == 50) throw std::range_error("fifty");
  };
  EXPECT_THROW(parallel_for(100, 2, work), std::range_error);
}

/// The caller has no index left to take, while a helper is in the middle of a long one.
TEST(ParallelFor, PassesAnInterruptionOnToOtherThreads) {
  using Clock = std::chrono::steady_clock;
  if (cpu_device().info.compute_units < 2) GTEST_SKIP() << "one core has no helper";
  const auto deadline = Clock::now() + std::chrono::seconds(60);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> has_helper = false;
  bool is_caller_done = false;
  int later_polls = 0;
  const Interruption interruption([&] {
    if (is_caller_done && ++later_polls == 3) throw std::range_error("stop");
  });
  const auto work = [&](std::int64_t /*index*/, int /*worker*/) {
    if (std::this_thread::get_id() == caller) {
      while (!has_helper && Clock::now() < deadline) std::this_thread::yield();
      is_caller_done = true;
      return;
    }
    while (Clock::now() < deadline) {
      Interruption::poll();
      has_helper = true;
    }
  };
  EXPECT_THROW(parallel_for(2, 2, work), std::range_error);
  EXPECT_LT(Clock::now(), deadline);
}

TEST(Threads, ComeFromTheCallThenTheEnvironmentThenTheCores) {
  setenv("FALTUNG_NUM_THREADS", "7", 1);
  set_num_threads(3);
  EXPECT_EQ(num_threads(), 3);
  set_num_threads(0);
  EXPECT_EQ(num_threads(), 7);
  for (const char* wrong : {"many", "-1", "2.5"}) {
    setenv("FALTUNG_NUM_THREADS", wrong, 1);
    EXPECT_THROW((void)num_threads(), Error) << wrong;
  }
  unsetenv("FALTUNG_NUM_THREADS");
  EXPECT_EQ(num_threads(), cpu_device().info.compute_units);
  EXPECT_THROW(set_num_threads(-1), Error);
}

TEST(HostMemory, IsAlignedForAnyVector) {
  for (const std::int64_t bytes : {0, 1, 5000000}) {
    const auto memory = allocate_host(bytes);
    EXPECT_NE(memory, nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory.get()) % 64, 0U);
  }
}

}  // namespace
}  // namespace faltung::test
