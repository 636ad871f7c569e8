#include "ops/fft/gpu/fusion.hpp"

#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "ops/fft/gpu/schedule.hpp"

namespace faltung::fourier::gpu {
namespace {

/// Small planes share a slab, so that few of its groups are partly empty.
constexpr std::int64_t least_slab_bytes = 512 << 10;

/// Into how many runs of lines both passes fall, such that a run of the second reads only that of the first.
std::int64_t independent_parts(const AxisPass& first, const AxisPass& second, const Problem& problem) {
  // The next axis may write to scratch memory that a later piece has yet to read, at another pitch.
  if (first.done > 1 && first.axis != second.axis) return 1;
  const Shape shape = problem.spectrum_shape();
  const std::int64_t items = element_count(std::span(shape).first(std::min(first.axis, second.axis)));
  // The first piece of an axis leaves each of its lines in neighbouring places along it.
  return first.done == 1 && first.axis < second.axis ? items * first.total / first.length : items;
}

bool has_weights(const AxisPass& pass) {
  return pass.input.weights != Weights::none || pass.output.weights != Weights::none;
}

/// Deals a group of so many threads to as many lines as it can.
bool fill_group(AxisPass& pass, std::int64_t threads, ElementType real_type, const Limits& limits) {
  auto& radices = std::get<Radices>(pass.transform);
  const bool is_across = pass.input.is_across || pass.output.is_across;
  // A few columns share a warp with others of their points, and must divide it.
  const auto suits_warps = [&](std::int64_t lines) {
    return !is_across || lines >= limits.lanes || limits.lanes % lines == 0;
  };
  pass.lines = threads / radices.threads;
  while (threads % pass.lines != 0 || !suits_warps(pass.lines)) --pass.lines;
  const std::int64_t line_threads = threads / pass.lines;
  radices.operations *= static_cast<double>(line_threads) / static_cast<double>(radices.threads);
  radices.threads = line_threads;
  const std::optional<ProgramSource> program = program_of(pass, real_type, limits);
  if (program) pass.program = *program;
  return program.has_value();
}

ProgramSource fused_program(const ProgramSource& first, const ProgramSource& second) {
  ProgramSource program{.entry = "fft/fused",
                        .threads = first.threads,
                        .shared_bytes = std::max(first.shared_bytes, second.shared_bytes),
                        .resident_groups = std::min(first.resident_groups, second.resident_groups),
                        .types = first.types};
  for (const auto& [name, value] : first.integers) program.integers[name + "_FIRST"] = value;
  for (const auto& [name, value] : second.integers) program.integers[name + "_SECOND"] = value;
  return program;
}

}  // namespace

bool suits_fusion(const Device& device) {
  // Each of NVIDIA's cards with memory this fast has a cache of 40 MB or more.
  constexpr double least_memory_rate = 1.3e12;
  return device.capabilities.starts_groups_in_order && device.rates.memory_bytes >= least_memory_rate;
}

bool fuse(AxisPass& first, AxisPass& second, const Problem& problem, const Parameters& style,
          const Device& device) {
  const std::int64_t parts = independent_parts(first, second, problem);
  const std::int64_t part_bytes = spectrum_bytes(problem) / parts;
  if (parts == 1 || part_bytes > most_slab_bytes || has_weights(first) || has_weights(second)) return false;

  std::array passes{first, second};
  // That leaves more of the cache to the slabs between the passes.
  passes[0].input.streams = passes[1].output.streams = second.is_in_place();
  std::int64_t threads = 0;
  for (AxisPass& pass : passes) {
    const auto radices =
        choose_radices(pass.length, thread_values(pass, problem, style), !pass.input.is_across);
    if (!radices) return false;
    pass.transform = *radices;
    const std::int64_t columns = ceil_div(4 * style.at("fused_lines"), size_of(problem.real_type));
    const std::int64_t lines = lines_of_group(pass, radices->threads, pass.input.is_across ? columns : 1);
    threads = std::max(threads, lines * radices->threads);
  }
  for (AxisPass& pass : passes) {
    if (!fill_group(pass, threads, problem.real_type, device.limits)) return false;
  }

  const std::int64_t slab_parts = std::min(ceil_div(least_slab_bytes, part_bytes), parts);
  Fusion fusion{.program = fused_program(passes[0].program, passes[1].program),
                .slabs = ceil_div(parts, slab_parts),
                .first_lines = line_count(problem, first) / parts * slab_parts,
                .second_lines = line_count(problem, second) / parts * slab_parts};
  // The second pass should just not have to wait. Points fill half of the registers, and half of those points
  // are the first pass's.
  const std::int64_t bytes_under_way = device.info.compute_units * device.limits.unit_registers;
  fusion.lag = std::min(ceil_div(bytes_under_way, slab_parts * part_bytes), fusion.slabs);
  first = passes[0];
  second = passes[1];
  first.fusion = fusion;
  return true;
}

}  // namespace faltung::fourier::gpu
