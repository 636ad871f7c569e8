#include "plan/device_choice.hpp"

#include <gtest/gtest.h>

#include "runtime/cpu/cpu.hpp"
#include "support/fake_accelerator.hpp"

namespace faltung::test {
namespace {

/// Where `only` is the one device that serves.
const Device* chosen(const std::vector<const Accelerator*>& gpus, const Device* only) {
  const auto seconds_on = [&](const Device& device) {
    return &device == only ? std::optional(1.0) : std::nullopt;
  };
  return fastest_device({"input", "auto", 1, 0, seconds_on}, [&] { return gpus; }).device;
}

TEST(FastestDevice, IsOneThatServesOrElseTheGpuThatCanSayWhyNot) {
  FakeAccelerator first;
  FakeAccelerator second;
  first.memory = second.memory = Memory::cuda;
  EXPECT_EQ(chosen({&first, &second}, &cpu_device()), &cpu_device());
  EXPECT_EQ(chosen({&first, &second}, &second), &second);
  EXPECT_EQ(chosen({&first, &second}, nullptr), &first);
  EXPECT_EQ(chosen({}, nullptr), &cpu_device());
}

}  // namespace
}  // namespace faltung::test
