#include "convolve/placement.hpp"

#include <algorithm>
#include <limits>

#include "convolve/search.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

// Typical of a PCIe 4 card; the choice only needs the order of magnitude.
constexpr double transfer_bytes_per_second = 15e9;
constexpr double transfer_latency_seconds = 50e-6;
constexpr double opening_seconds = 0.5;
constexpr double planning_seconds = 5e-3;
constexpr double cannot_serve = std::numeric_limits<double>::infinity();

/// Null where the choice is left open.
const Device* requested_device(const Device& home, const ConvolutionOptions& options) {
  if (options.device != "auto") return &find_device(options.device);
  return home.memory != Memory::host ? &home : device_from_environment();
}

/// For each of the expected runs, with transfers and its share of the start-up.
double seconds_on(const Device& device, const Reduction& reduction, const ConvolutionOptions& options) {
  const Problem& problem = reduction.problem;
  if (objection_to(options.method, problem, device)) return cannot_serve;
  const double work =
      rank_candidates(make_search(problem, reduction.taps, device, options.method)).front().seconds;
  if (device.memory == Memory::host) return work;
  const std::int64_t bytes = problem.batch * (volume(problem.input) * size_of(reduction.input_type) +
                                              volume(problem.output) * size_of(reduction.output_type));
  const double start = planning_seconds + (as_accelerator(device).is_open() ? 0 : opening_seconds);
  return work + transfer_latency_seconds + static_cast<double>(bytes) / transfer_bytes_per_second +
         start / static_cast<double>(options.expected_runs);
}

std::vector<const Accelerator*> gpus() {
  // A CUDA card would appear again under OpenCL.
  if (auto cuda = accelerators(Memory::cuda); !cuda.empty()) return cuda;
  auto opencl = accelerators(Memory::opencl);
  std::erase_if(opencl, [](const Accelerator* device) { return !device->info.is_gpu; });
  return opencl;
}

Placement fastest_device(const Reduction& reduction, const ConvolutionOptions& options) {
  Placement placement{&cpu_device(), ""};
  double least = cannot_serve;
  const auto weigh = [&](const Device& device) {
    const double seconds = seconds_on(device, reduction, options);
    if (seconds == cannot_serve) return;
    placement.reasoning += fmt::format("  {:<9}{:>11.4f} ms  estimated{}\n", device.info.id, 1e3 * seconds,
                                       device.memory == Memory::host ? "" : ", with transfers and start-up");
    if (seconds < least) std::tie(least, placement.device) = std::pair(seconds, &device);
  };
  weigh(cpu_device());
  // Small work is done before a GPU's driver would have loaded.
  const double start =
      (has_loaded_a_back_end() ? 0 : opening_seconds) / static_cast<double>(options.expected_runs);
  if (least > transfer_latency_seconds + start) {
    for (const Accelerator* gpu : gpus()) weigh(*gpu);
  }
  return placement;
}

}  // namespace

Placement place(const Reduction& reduction, const Device& home, const ConvolutionOptions& options) {
  require_known_method(options.method);
  if (options.expected_runs < 1) reject("expected_runs is {}; it must be at least 1", options.expected_runs);
  const Device* const requested = requested_device(home, options);
  Placement placement = requested == nullptr ? fastest_device(reduction, options) : Placement{requested, ""};
  const Device& device = *placement.device;
  if (home.memory != Memory::host && &device != &home) {
    reject("device {} was named, but the image is on {}; move it with copy_to", options.device, home.info.id);
  }
  require_no_objection(options.method, reduction.problem, device);
  return placement;
}

}  // namespace faltung
