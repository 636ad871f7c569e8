// Plans upload their tables and tiles from several threads, so every driver must bear that, Oclgrind too.

#include <gtest/gtest.h>

#include <array>

#include "core/thread_start.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

constexpr int round_trips = 2000;

/// How many buffers come back as they were sent. No two threads send the same values.
int count_intact_round_trips(const Accelerator& device, int thread) {
  int intact = 0;
  for (int trip = 0; trip < round_trips; ++trip) {
    const std::vector<int> sent(64, thread * round_trips + trip + 1);
    const Buffer buffer = device.make_buffer(sent);
    std::vector<int> received(sent.size());
    device.download(buffer.address, received.data(), buffer.bytes, {});
    device.synchronize({});
    if (received == sent) ++intact;
  }
  return intact;
}

class SanitizedThreads : public testing::TestWithParam<std::string> {};

TEST_P(SanitizedThreads, ShareOneDeviceAndItsQueue) {
  const Accelerator& device = as_accelerator(find_device(GetParam()));
  std::array<std::future<int>, 4> intact;
  for (int thread = 0; thread < std::ssize(intact); ++thread)
    intact.at(thread) = on_new_thread([&device, thread] { return count_intact_round_trips(device, thread); });
  for (std::future<int>& count : intact) EXPECT_EQ(count.get(), round_trips);
}

INSTANTIATE_TEST_SUITE_P(Every, SanitizedThreads, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& info) { return as_test_name(info.param); });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SanitizedThreads);

}  // namespace
}  // namespace faltung::test
