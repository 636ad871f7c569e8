#include "plan/device_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "memory/known_answer.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

// Typical of a PCIe 4 card; the choice only needs the order of magnitude.
constexpr double transfer_bytes_per_second = 15e9;
constexpr double transfer_latency_seconds = 50e-6;
constexpr double opening_seconds = 0.5;
constexpr double planning_seconds = 5e-3;

/// Null where the choice is left open.
const Device* requested_device(const Job& job, const Device& home) {
  if (job.device != "auto") return &find_device(job.device, home);
  return home.memory != Memory::host ? &home : device_from_environment();
}

/// For each of the expected runs: the transfers and a share of the start-up.
double overhead_on(const Device& device, const Job& job) {
  if (device.memory == Memory::host) return 0;
  const double start = planning_seconds + (as_accelerator(device).is_open() ? 0 : opening_seconds);
  return job.compile_seconds + transfer_latency_seconds +
         static_cast<double>(job.transfer_bytes) / transfer_bytes_per_second +
         start / static_cast<double>(job.expected_runs);
}

bool has_known_fault(const Job& job, const Device& device) {
  return known_fault(conversion_family, device) || known_fault(job.family, device);
}

void require_no_fault(const Job& job, const Device& device) {
  require_no_fault(conversion_family, device);
  require_no_fault(job.family, device);
}

bool passes_tests(const Job& job, const Device& device) {
  if (!device.has_untried_driver) return true;
  return !find_fault(conversion_family, device) && !find_fault(job.family, device) &&
         (!job.passes_method_test || job.passes_method_test(device));
}

DeviceChoice fastest_without_known_fault(const Job& job, const ListGpus& list_gpus) {
  DeviceChoice choice{&cpu_device(), ""};
  if (!job.may_use_gpus) return choice;
  double least = std::numeric_limits<double>::infinity();
  const auto weigh = [&](const Device& device) {
    if (has_known_fault(job, device)) {
      choice.reasoning += fmt::format("  {:<9}refused, as its driver fails a test\n", device.info.id);
      return;
    }
    const std::optional<double> work = job.seconds_on(device);
    if (!work) return;
    const double seconds = job.steps * *work + overhead_on(device, job);
    choice.reasoning += fmt::format("  {:<9}{:>11.4f} ms  estimated{}\n", device.info.id, 1e3 * seconds,
                                    device.memory == Memory::host ? "" : ", with transfers and start-up");
    if (seconds < least) std::tie(least, choice.device) = std::pair(seconds, &device);
  };
  weigh(cpu_device());
  // Small work is done before a GPU's driver would have loaded.
  const double start =
      (has_loaded_a_back_end() ? 0 : opening_seconds) / static_cast<double>(job.expected_runs);
  if (least <= transfer_latency_seconds + start) return choice;
  const std::vector<const Accelerator*> cards = list_gpus();
  for (const Accelerator* gpu : cards) weigh(*gpu);
  if (std::isinf(least) && !cards.empty()) choice.device = cards.front();
  return choice;
}

}  // namespace

DeviceChoice fastest_device(const Job& job, const ListGpus& list_gpus) {
  // Only a device that would be chosen is tested. Each failure takes it, or one of its methods, out.
  for (;;) {
    DeviceChoice choice = fastest_without_known_fault(job, list_gpus);
    if (has_known_fault(job, *choice.device)) require_no_fault(job, *choice.device);
    if (passes_tests(job, *choice.device)) return choice;
  }
}

DeviceChoice choose_device(const Job& job, const Device& home) {
  if (job.expected_runs < 1) reject("expected_runs is {}; it must be at least 1", job.expected_runs);
  const Device* const requested = requested_device(job, home);
  if (requested == nullptr) return fastest_device(job, distinct_gpus);
  if (home.memory != Memory::host && requested != &home) {
    reject("device {} was named, but the {} is on {}; move it with copy_to", job.device, job.operand,
           home.info.id);
  }
  require_no_fault(job, *requested);
  // Some plans run kernels before they rank the methods, so those that fail must be known by then.
  while (!passes_tests(job, *requested)) continue;
  return {requested, ""};
}

}  // namespace faltung
