// The FFT on CUDA and OpenCL: a few passes over memory, each of which transforms lines in a group's
// registers. A recipe is a style of tiles, and the schedule follows from it.

#include <algorithm>

#include "ops/fft/gpu/cost.hpp"
#include "ops/fft/gpu/executor.hpp"
#include "ops/fft/gpu/fusion.hpp"
#include "ops/fft/gpu/schedule.hpp"

namespace faltung::fourier::gpu {
namespace {

bool has_same_kernel(const AxisPass& first, const AxisPass& second) {
  return first.program.integers == second.program.integers &&
         first.fusion.has_value() == second.fusion.has_value();
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  std::vector<Recipe> found;
  std::vector<std::vector<AxisPass>> schedules;
  const auto offer = [&](const Parameters& parameters) {
    auto passes = schedule(problem, parameters, device);
    const auto is_the_same = [&](const auto& other) {
      return std::ranges::equal(*passes, other, has_same_kernel);
    };
    if (!passes || std::ranges::any_of(schedules, is_the_same)) return;
    found.push_back({parameters, seconds_of(*passes, problem, device)});
    schedules.push_back(std::move(*passes));
  };
  const bool may_fuse = is_large(problem) && suits_fusion(device);
  for (const std::int64_t column_lines : {8, 4, 16, 32, 1}) {
    if ((column_lines == 32 && !is_large(problem)) || (column_lines == 1 && !found.empty())) continue;
    for (const std::int64_t row_values : {16, 32}) {
      for (const std::int64_t column_values : {16, 32}) {
        Parameters parameters{
            {"row_values", row_values}, {"column_values", column_values}, {"column_lines", column_lines}};
        offer(parameters);
        // Fused passes share their registers, and have no use for narrow columns.
        if (!may_fuse || row_values != column_values || column_lines < 8) continue;
        for (const std::int64_t fused_lines : {8, 16}) {
          parameters["fused_lines"] = fused_lines;
          offer(parameters);
        }
      }
    }
  }
  return found;
}

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (schedule(problem, {{"row_values", 16}, {"column_values", 16}, {"column_lines", 1}}, device))
    return std::nullopt;
  return fmt::format("its groups, of at most {} threads and {} bytes of shared memory, are too small",
                     device.limits.group_size, device.limits.shared_bytes);
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  return make_gpu_executor(problem, schedule(problem, parameters, device).value(), as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"native">() {
  return {objection, recipes, build};
}

}  // namespace faltung::fourier::gpu
