#include "ops/fft/gpu/cost.hpp"

#include <algorithm>
#include <cmath>

#include "ops/fft/gpu/schedule.hpp"
#include "plan/cost_model.hpp"

namespace faltung::fourier::gpu {
namespace {

// Empirical: what each run of a column costs beside its own bytes, in memory and in the cache of a fused
// launch.
constexpr double memory_run_bytes = 14;
constexpr double fused_run_bytes = 48;

/// A pass's loads and stores.
struct Traffic {
  double bytes = 0;
  double run_bytes = 0;  ///< That neighbouring threads move together.
  double column_runs = 0;
};

double bytes_per_point(const Port& port, ElementType real_type) {
  const bool is_half = port.form == Form::real || port.form == Form::halved;
  return static_cast<double>(size_of(real_type) * (is_half ? 1 : 2));
}

Traffic traffic_of(const AxisPass& pass, const Problem& problem) {
  const double point_bytes =
      bytes_per_point(pass.input, problem.real_type) + bytes_per_point(pass.output, problem.real_type);
  const std::int64_t points = line_count(problem, pass) * (pass.is_chirped() ? pass.count : pass.length);
  const std::int64_t neighbours = pass.input.is_across ? pass.lines : pass.program.threads / pass.lines;
  const double bytes = point_bytes * static_cast<double>(points);
  const double run_bytes = static_cast<double>(neighbours) * point_bytes / 2;
  return {bytes, run_bytes, pass.input.is_across ? bytes / run_bytes : 0};
}

Work work_of(const AxisPass& pass, const Problem& problem) {
  constexpr double bytes_per_request = 70;  // The cache takes as long for a shorter run.
  // Empirical, for each point.
  constexpr double exchange_words = 6;
  constexpr double load_and_store_words = 4;
  constexpr double address_instructions = 12;
  const double twiddle_operations = pass.done > 1 ? 10 : 3;
  const ProgramSource& program = pass.program;
  const auto lines = static_cast<double>(line_count(problem, pass));
  const double points = lines * static_cast<double>(pass.length);
  const Traffic traffic = traffic_of(pass, problem);

  const auto* const radices = std::get_if<Radices>(&pass.transform);
  const auto* const group_fft = std::get_if<floating::GroupFft>(&pass.transform);
  const double transforms = pass.is_chirped() ? 2 : 1;
  const double operations = radices != nullptr ? radices->operations : group_fft->operations();
  const double words = radices != nullptr ? exchange_words * static_cast<double>(radices->stages.size() - 1)
                                          : group_fft->local_words();
  const double splitting = program.integers.at("SPLIT_EXCHANGE") != 0 ? 1.3 : 1;
  return {.groups = std::ceil(lines / static_cast<double>(pass.lines)),
          .memory_bytes = traffic.bytes + (is_large(problem) ? memory_run_bytes * traffic.column_runs : 0),
          .cache_bytes = traffic.bytes * std::max(1.0, bytes_per_request / traffic.run_bytes),
          .local_words = points * (transforms * words + load_and_store_words),
          .real_operations = points * (transforms * operations + twiddle_operations),
          .other_instructions = points * (transforms * words * splitting + address_instructions)};
}

double single_seconds(const AxisPass& pass, const Problem& problem, const Device& device) {
  // Empirical: over a large array, units overlap their work as if they held one more group.
  const ProgramSource program{.entry = {},
                              .threads = pass.program.threads,
                              .resident_groups = pass.program.resident_groups + (is_large(problem) ? 1 : 0),
                              .types = pass.program.types};
  return estimate_seconds(work_of(pass, problem), program, device);
}

/// The second pass reads from the cache, and if it works in place, the first writes only there.
double fused_seconds(const AxisPass& first, const AxisPass& second, const Problem& problem,
                     const Device& device) {
  const double share_in_memory = second.is_in_place() ? 0.5 : 0.85;
  Work sum;
  for (const AxisPass* pass : {&first, &second}) {
    const Work work = work_of(*pass, problem);
    const Traffic traffic = traffic_of(*pass, problem);
    sum.groups += work.groups;
    sum.memory_bytes += share_in_memory * work.memory_bytes;
    sum.cache_bytes += traffic.bytes + fused_run_bytes * traffic.column_runs;
    sum.local_words += work.local_words;
    sum.real_operations += work.real_operations;
    sum.other_instructions += work.other_instructions;
  }
  return estimate_seconds(sum, first.fusion.value().program, device);
}

}  // namespace

bool is_large(const Problem& problem) { return spectrum_bytes(problem) > 32 << 20; }

double seconds_of(std::span<const AxisPass> passes, const Problem& problem, const Device& device) {
  double seconds = 0;
  for (std::size_t index = 0; index < passes.size(); index += passes[index].fusion ? 2 : 1) {
    seconds += passes[index].fusion ? fused_seconds(passes[index], passes[index + 1], problem, device)
                                    : single_seconds(passes[index], problem, device);
  }
  return seconds;
}

}  // namespace faltung::fourier::gpu
