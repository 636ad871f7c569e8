#include "devices/check.hpp"

#include <array>
#include <cstdio>

#include "memory/known_answer.hpp"
#include "ops/convolve/known_answer.hpp"
#include "ops/convolve/solver.hpp"
#include "ops/deconvolve/known_answer.hpp"
#include "ops/exact/known_answer.hpp"
#include "ops/exact/solver.hpp"
#include "ops/fft/known_answer.hpp"
#include "ops/fft/solver.hpp"
#include "ops/masks/known_answer.hpp"
#include "ops/mersenne/square/engine.hpp"
#include "ops/mersenne/square/known_answer.hpp"
#include "plan/float64_rate.hpp"
#include "printing.hpp"
#include "runtime/registry.hpp"
#include "runtime/verdicts.hpp"

namespace faltung::cli {
namespace {

std::vector<KernelFamily> all_families() {
  std::vector<KernelFamily> all{conversion_family};
  const auto add_methods = [&](const auto& planner, std::initializer_list<KernelFamily> families) {
    for (const KernelFamily& family : families) {
      for (const auto& method : planner.methods) {
        if (method.on_gpu != nullptr) all.push_back(family.by(method.name));
      }
    }
  };
  add_methods(convolution::planner, {convolution::float32_family, convolution::float64_family});
  all.insert(all.end(), {convolution::gradient_family, deconvolution::step_family});
  add_methods(fourier::planner, {fourier::float32_family, fourier::float64_family});
  add_methods(exact::planner, {exact::integer_family, exact::residue_family, exact::product_family});
  all.insert(all.end(), {masks::count_family, masks::component_family, masks::distance_family});
  add_methods(mersenne::planner, {mersenne::squaring_family});
  return all;
}

void print_limits(const Device& device) {
  fmt::print("  groups of {} threads and {} bytes of shared memory, buffers of {} bytes\n",
             device.limits.group_size, device.limits.shared_bytes, device.limits.allocation_bytes);
  if (!device.info.is_gpu || !device.info.has_float64) return;
  fmt::print("  float64 at 1/{:.3g} of the rate of float32\n",
             device.rates.float32_fmas / float64_rate(device));
}

}  // namespace

int check_device(const DeviceInfo& info) {
  constexpr std::array words{"passed", "skipped", "WRONG", "FAILED"};
  const Device& device = find_device(info.id);
  print_limits(device);
  int faults = 0;
  for (const KernelFamily& family : all_families()) {
    // If the driver crashes, the last line says in which test.
    fmt::print("  {:<36}", family_name(family));
    std::fflush(stdout);
    const DriverVerdict verdict = test_afresh(family, device);
    fmt::print("{}{}{}\n", words.at(verdict.outcome), verdict.reason.empty() ? "" : ": ",
               printable(verdict.reason));
    if (verdict.outcome == DriverVerdict::wrong || verdict.outcome == DriverVerdict::failed) ++faults;
  }
  return faults;
}

}  // namespace faltung::cli
