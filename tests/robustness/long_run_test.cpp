// After 100,000 calls, the host and the device hold what they held after the first thousands.

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "robustness/faults.hpp"
#include "robustness/jobs.hpp"
#include "runtime/cuda/cuda_device.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

/// By the NVIDIA driver's own figure, which covers its OpenCL too. 0 for other devices.
std::int64_t used_device_bytes(const Device& device) {
  const std::vector<const Accelerator*> gpus =
      device.architecture.starts_with("sm_") ? accelerators(Memory::cuda) : std::vector<const Accelerator*>();
  std::int64_t used = 0;
  for (const Accelerator* gpu : gpus) {
    if (gpu->info.name != device.info.name && gpus.size() > 1) continue;
    const auto query = reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(
        dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuMemGetInfo_v2"));
    const cuda::ContextScope scope = cuda::as_gpu(*gpu).enter();
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(query(&free, &total), 0);
    used += static_cast<std::int64_t>(total - free);
  }
  return used;
}

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

struct Usage {
  explicit Usage(const Device& device) : on_device(used_device_bytes(device)) {
    malloc_trim(0);
    resident = resident_bytes();
    allocated = static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
    objects = live_objects();
  }

  std::int64_t on_device;
  std::int64_t resident = 0;
  std::int64_t allocated = 0;
  LiveObjects objects;
};

class LongRun : public testing::TestWithParam<std::string> {
 protected:
  struct Entry {
    const Job* job;
    Setting setting;
    Array expected;
    Runner runner = {};
  };

  LongRun() {
    for (const Job& job : jobs()) {
      if (!job.can_run({device.info.id})) continue;
      entries_.push_back({&job, {device.info.id}, job.expected()});
      const Setting resident{device.info.id, device.info.id};
      if (device.memory != Memory::host && job.can_run(resident))
        entries_.push_back({&job, resident, job.expected()});
    }
  }

  /// Every tenth round plans anew and is checked. A Mersenne test is itself a plan and hundreds of calls, so
  /// it runs in those rounds alone, and so do tiles.
  void call(std::int64_t times) {
    for (std::int64_t round = 0; times > 0; ++round) {
      for (Entry& entry : entries_) {
        if (round % 10 == 0) {
          entry.runner = entry.job->plan(entry.setting);
          ASSERT_TRUE(agree(entry.runner(), entry.expected)) << entry.job->name;
        } else if (entry.job->need == Job::host_operands || entry.job->need == Job::float64_kernels) {
          continue;
        } else {
          entry.runner();
        }
        --times;
      }
    }
    for (Entry& entry : entries_) entry.runner = nullptr;
  }

  const PrivateCache cache;
  const Device& device = find_device(GetParam());

 private:
  std::vector<Entry> entries_;
};

// A leak of the smallest block in each call would be three times the allowance for the heap.
TEST_P(LongRun, KeepsMemoryFlat) {
  const bool is_emulated = device.memory != Memory::host && !device.info.is_gpu;
  const std::int64_t calls = is_emulated && !is_thorough() ? 10'000 : 100'000;
  call(2000);
  const Usage before(device);
  call(calls);
  const Usage after(device);
  std::cout << calls << " calls added " << after.allocated - before.allocated << " allocated bytes, "
            << after.resident - before.resident << " resident bytes and "
            << after.on_device - before.on_device << " bytes on the device\n";
  EXPECT_EQ(after.objects.in_drivers, before.objects.in_drivers);
  EXPECT_LE(after.objects.on_heap - before.objects.on_heap, 20);
  EXPECT_LE(after.allocated - before.allocated, 1 << 20);
  EXPECT_LE(after.on_device - before.on_device, 2 << 20);
#ifndef __SANITIZE_ADDRESS__  // It holds on to freed memory.
  EXPECT_LE(after.resident - before.resident, 8 << 20);
#endif
}

INSTANTIATE_TEST_SUITE_P(, LongRun, testing::ValuesIn(devices_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });

}  // namespace
}  // namespace faltung::test
