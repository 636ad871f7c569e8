#include "runtime/cpu/cpu.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <string>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "runtime/cpu/targets.hpp"

namespace faltung {
namespace {

std::string model_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

/// Highway numbers its targets from the best up.
std::int64_t best_target() {
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  return targets & -targets;
}

/// Multiply-adds that one core finishes in a cycle.
double float32_fmas_per_cycle(std::int64_t target) {
  switch (target) {
    case HWY_AVX3:
      return 24;  // Between the cores with one 512-bit unit and those with two.
    case HWY_AVX2:
      return 16;
    case HWY_NEON:
      return 8;
    case HWY_SSE4:
      return 4;
    default:
      return 1;
  }
}

Device describe_cpu() {
  constexpr double cycles_per_second = 3e9;
  constexpr double bytes_per_second = 25e9;
  const std::int64_t target = best_target();
  const double fmas = cycles_per_second * float32_fmas_per_cycle(target);
  std::string architecture = hwy::TargetName(target);
  std::ranges::transform(architecture, architecture.begin(), [](unsigned char c) { return std::tolower(c); });
  return {.memory = Memory::host,
          .info = {.id = "cpu",
                   .name = model_name(),
                   .driver = fmt::format("Highway {}", hwy::TargetName(target)),
                   .has_float64 = true,
                   .compute_units = tbb::info::default_concurrency(),
                   .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)},
          .architecture = architecture,
          .limits = {},
          .rates = {.memory_bytes = bytes_per_second, .float32_fmas = fmas, .float64_fmas = fmas / 2}};
}

}  // namespace

const Device& cpu_device() {
  static const Device device = describe_cpu();
  return device;
}

std::shared_ptr<void> allocate_host(std::int64_t bytes) {
  constexpr std::int64_t cache_line = 64;
  constexpr std::int64_t huge_page = power_of_two(21);
  const bool is_big = bytes >= huge_page / 2;
  const std::int64_t alignment = is_big ? huge_page : cache_line;
  const std::int64_t reserved = round_up(std::max<std::int64_t>(bytes, 1), alignment);
  void* memory = std::aligned_alloc(alignment, reserved);
  if (memory == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate {} bytes of host memory", bytes);
#ifdef MADV_HUGEPAGE
  // Touching small pages for the first time costs more than a small convolution does.
  if (is_big) madvise(memory, reserved, MADV_HUGEPAGE);
#endif
  return {memory, std::free};
}

}  // namespace faltung
