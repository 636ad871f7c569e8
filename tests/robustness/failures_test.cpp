// Each call that can fail does so in turn, in every job. The error is clear, nothing leaks, and the same plan
// or a new one then gives the right result.

#include <algorithm>
#include <array>
#include <optional>

#include "faltung/error.hpp"
#include "memory/working_copy.hpp"
#include "robustness/faults.hpp"
#include "robustness/jobs.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

struct Case {
  const Job* job;
  std::string device;
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const std::string& device : devices_under_test()) {
    for (const Job& job : jobs()) {
      if (job.can_run({device})) all.push_back({&job, device});
    }
  }
  return all;
}

/// What the message says.
std::string_view cause_of(Fault fault) {
  switch (fault) {
    case Fault::host_array:
      return "bytes of host memory";
    case Fault::device_memory:
      return "memory";
    case Fault::compilation:
      return "failed to compile";
    case Fault::launch:
      return "failed to launch a kernel";
    case Fault::transfer:
      return "failed to copy";
    default:
      return "failed to";
  }
}

void expect_clear(const Error& error, Fault fault) {
  const std::string_view message = error.what();
  const bool is_of_memory = fault == Fault::host_array || fault == Fault::device_memory;
  EXPECT_EQ(error.kind(), is_of_memory ? ErrorKind::out_of_memory : ErrorKind::device) << message;
  EXPECT_NE(message.find(cause_of(fault)), std::string_view::npos) << message;
  EXPECT_EQ(message.find('\n'), std::string_view::npos) << message;
}

class Failures : public testing::TestWithParam<Case> {
 protected:
  /// The library may get by, as with the next best method. `runner` stays empty if planning fails.
  std::optional<Array> run_under(const Setting& setting, Fault fault, std::int64_t calls_that_pass,
                                 Runner& runner) const {
    try {
      const ScopedFault scope(fault, calls_that_pass);
      runner = job.plan(setting);
      return runner();
    } catch (const Error& error) {
      expect_clear(error, fault);
    } catch (const std::bad_alloc&) {
      EXPECT_EQ(fault, Fault::heap);
    }
    return std::nullopt;
  }

  /// Says whether an error came out, and then tries again without the fault.
  bool attempt(const Setting& setting, Fault fault, std::int64_t calls_that_pass) const {
    Runner runner;
    const std::optional<Array> result = run_under(setting, fault, calls_that_pass, runner);
    if (!runner) runner = job.plan(setting);
    EXPECT_TRUE(agree(result ? *result : runner(), expected));
    return !result;
  }

  /// Caches grow once, and a leak each time.
  bool leaks(const Setting& setting, Fault fault, std::int64_t calls_that_pass, int& errors) const {
    constexpr int chances = 4;
    for (int chance = 0; chance < chances; ++chance) {
      const LiveObjects before = live_objects();
      errors += attempt(setting, fault, calls_that_pass) ? 1 : 0;
      const LiveObjects after = live_objects();
      if (after.on_heap <= before.on_heap && after.in_drivers <= before.in_drivers) return false;
    }
    return true;
  }

  /// Every call, or if there are many, the first, the last, and some spread evenly between them.
  void fail_in_turn(const Setting& setting, Fault fault, std::int64_t most_points) const {
    attempt(setting, fault, ScopedFault::never);
    const std::int64_t calls = ScopedFault::calls();
    const std::int64_t points = std::min(calls, is_thorough() ? 100 * most_points : most_points);
    int errors = 0;
    for (std::int64_t point = 0; point < points && !HasFailure(); ++point) {
      const std::int64_t call = point * (calls - 1) / std::max<std::int64_t>(points - 1, 1);
      EXPECT_FALSE(leaks(setting, fault, call, errors));
      EXPECT_FALSE(HasFailure()) << "fault " << static_cast<int>(fault) << " at call " << call << " of "
                                 << calls << ", with operands on " << setting.home;
    }
    EXPECT_TRUE(calls == 0 || errors > 0 || fault == Fault::handle);
  }

  void fail_in_turn(Fault fault, std::int64_t most_points = 40) const {
    attempt({device}, Fault::none, 0);
    fail_in_turn({device}, fault, most_points);
    if (device != "cpu" && job.can_run({device, device})) fail_in_turn({device, device}, fault, most_points);
  }

  /// Those that were made are kept, so letting one pass moves on to the next program.
  int fail_each_program(Fault fault) const {
    int failures = 0;
    do {
      Runner runner;
      (void)run_under({device}, fault, std::min(failures, 1), runner);
    } while (ScopedFault::has_struck() && ++failures < 100);
    return failures;
  }

  /// So that they need not grow while objects are counted.
  void fill_pools() const {
    const Accelerator& accelerator = as_accelerator(find_device(device));
    std::array<BlockPool::Lease, 3> staging;  // Surface distances hold that many at once.
    for (BlockPool::Lease& block : staging) block = accelerator.borrow_staging();
    std::array<Buffer, 10> scratch;
    for (Buffer& block : scratch) block = accelerator.borrow_scratch();
  }

  const Job& job = *GetParam().job;
  const std::string device = GetParam().device;
  const ColdCache cache{device};
  const Array expected = job.expected();
};

TEST_P(Failures, AreClearAndLeakNothing) {
  if (device != "cpu") {
    fill_pools();
    for (const Fault fault : {Fault::compilation, Fault::loading}) {
      const std::int64_t before = live_objects().in_drivers;
      EXPECT_GT(fail_each_program(fault), 0);
      cache.forget_programs();
      fill_pools();
      EXPECT_LE(live_objects().in_drivers, before);
    }
    for (const Fault fault : {Fault::device_memory, Fault::handle, Fault::launch, Fault::transfer})
      fail_in_turn(fault);
  }
  fail_in_turn(Fault::host_array);
  fail_in_turn(Fault::heap, 100);
}

TEST(LiveObjects, ShowWhatIsHeld) {
  for (const std::string& device : devices_under_test()) {
    (void)Array(ElementType::uint8, {1}, device);
    const LiveObjects before = live_objects();
    std::optional<Array> held(std::in_place, ElementType::uint8, Shape{1}, device);
    const LiveObjects during = live_objects();
    held.reset();
    EXPECT_EQ(live_objects(), before);
    EXPECT_GT(during.on_heap, before.on_heap);
    EXPECT_EQ(during.in_drivers - before.in_drivers, device == "cpu" ? 0 : 1);
  }
}

TEST(LiveObjects, AWorkingCopyKeepsItsBuffer) {
  const Array values(ElementType::int32, {100});
  std::fill_n(values.data<std::int32_t>(), values.size(), 1);
  for (const std::string& id : accelerators_under_test()) {
    const Device& device = find_device(id);
    WorkingCopy copy;
    (void)copy.fill(device, values, {}, {});
    const ScopedFault counted(Fault::device_memory, ScopedFault::never);
    const ConstView held = copy.fill(device, values, {}, {});
    EXPECT_EQ(copy.fill(device, held, {}, {}).address().base, held.address().base) << id;
    EXPECT_EQ(ScopedFault::calls(), 0) << id;
    as_accelerator(device).synchronize({});
  }
}

TEST(LiveObjects, AWorkingCopyThatGrowsKeepsWhatACudaGraphMayUse) {
  for (const std::string& id : accelerators_under_test()) {
    const Device& device = find_device(id);
    WorkingCopy copy;
    for (const std::int64_t bytes : {100, 200, 100})
      (void)copy.make_room(device, Array(ElementType::uint8, {bytes}, id), {});
    EXPECT_EQ(copy.scratch_bytes(), 300) << id;
  }
}

INSTANTIATE_TEST_SUITE_P(, Failures, testing::ValuesIn(cases()), [](const auto& each) {
  return as_test_name(each.param.job->name + "_" + each.param.device);
});

}  // namespace
}  // namespace faltung::test
