// The FFT on CUDA and OpenCL: a few passes over memory, each of which transforms lines in a group's
// registers. A recipe is a style of tiles, and the schedule follows from it.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/fft/gpu/executor.hpp"
#include "ops/fft/gpu/schedule.hpp"
#include "plan/cost_model.hpp"

namespace faltung::fourier::gpu {
namespace {

double bytes_per_point(const Port& port, ElementType real_type) {
  const bool is_half = port.form == Form::real || port.form == Form::halved;
  return static_cast<double>(size_of(real_type) * (is_half ? 1 : 2));
}

double seconds_of(const AxisPass& pass, const Problem& problem, const Device& device) {
  constexpr double bytes_per_request = 70;  // The cache takes as long for a shorter run.
  // Empirical, for each point.
  constexpr double exchange_words = 6;
  constexpr double load_and_store_words = 4;
  constexpr double address_instructions = 12;
  const double twiddle_operations = pass.done > 1 ? 10 : 3;
  const ProgramSource& program = pass.program;
  const auto lines = static_cast<double>(line_count(problem, pass));
  const double points = lines * static_cast<double>(pass.length);
  const double point_bytes =
      bytes_per_point(pass.input, problem.real_type) + bytes_per_point(pass.output, problem.real_type);
  const double bytes = point_bytes * (pass.is_chirped() ? lines * static_cast<double>(pass.count) : points);
  const std::int64_t neighbours = pass.input.is_across ? pass.lines : program.threads / pass.lines;
  const double run_bytes = static_cast<double>(neighbours) * point_bytes / 2;

  const auto* const radices = std::get_if<Radices>(&pass.transform);
  const auto* const group_fft = std::get_if<floating::GroupFft>(&pass.transform);
  const double transforms = pass.is_chirped() ? 2 : 1;
  const double operations = radices != nullptr ? radices->operations : group_fft->operations();
  const double words = radices != nullptr ? exchange_words * static_cast<double>(radices->stages.size() - 1)
                                          : group_fft->local_words();
  const double splitting = program.integers.at("SPLIT_EXCHANGE") != 0 ? 1.3 : 1;
  return estimate_seconds(
      {.groups = std::ceil(lines / static_cast<double>(pass.lines)),
       .memory_bytes = bytes,
       .cache_bytes = bytes * std::max(1.0, bytes_per_request / run_bytes),
       .local_words = points * (transforms * words + load_and_store_words),
       .real_operations = points * (transforms * operations + twiddle_operations),
       .other_instructions = points * (transforms * words * splitting + address_instructions)},
      program, device);
}

bool has_same_kernel(const AxisPass& first, const AxisPass& second) {
  return first.program.integers == second.program.integers;
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  std::vector<Recipe> found;
  std::vector<std::vector<AxisPass>> schedules;
  for (const std::int64_t column_lines : {8, 4, 16, 1}) {
    if (column_lines == 1 && !found.empty()) break;
    for (const std::int64_t row_values : {16, 32}) {
      for (const std::int64_t column_values : {16, 32}) {
        const Parameters parameters{
            {"row_values", row_values}, {"column_values", column_values}, {"column_lines", column_lines}};
        auto passes = schedule(problem, parameters, device.limits);
        const auto is_the_same = [&](const auto& other) {
          return std::ranges::equal(*passes, other, has_same_kernel);
        };
        if (!passes || std::ranges::any_of(schedules, is_the_same)) continue;
        found.push_back({parameters});
        for (const AxisPass& pass : *passes)
          found.back().estimated_seconds += seconds_of(pass, problem, device);
        schedules.push_back(std::move(*passes));
      }
    }
  }
  return found;
}

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (schedule(problem, {{"row_values", 16}, {"column_values", 16}, {"column_lines", 1}}, device.limits))
    return std::nullopt;
  return fmt::format("its groups, of at most {} threads and {} bytes of shared memory, are too small",
                     device.limits.group_size, device.limits.shared_bytes);
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  return make_gpu_executor(problem, schedule(problem, parameters, device.limits).value(),
                           as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"native">() {
  return {objection, recipes, build};
}

}  // namespace faltung::fourier::gpu
