#include "convolve/gpu/repair.hpp"

#include <algorithm>
#include <numeric>

namespace faltung {

ProgramSource repair_program(const Problem& problem, const Device& device) {
  const bool is_line = problem.output[y_axis] == 1;
  const std::int64_t threads = device.limits.group_size >= 256 ? 256 : 64;
  const std::int64_t height = is_line ? 1 : 32;
  const std::int64_t width = is_line ? 1024 : 32;
  const std::int64_t chunk_height = is_line ? 1 : 16;
  const std::int64_t chunk_width = 256 / chunk_height;
  const std::int64_t samples = (height + chunk_height - 1) * (width + chunk_width - 1);
  return {
      .entry = "repair",
      .threads = threads,
      .shared_bytes = samples * size_of(problem.sum_type) + 4 * width + 16,
      .resident_groups = 3,
      .integers = {{"TILE_HEIGHT", height},
                   {"TILE_WIDTH", width},
                   {"CHUNK_HEIGHT", chunk_height},
                   {"CHUNK_WIDTH", chunk_width},
                   {"INTERPOLATE", problem.interpolate}},
      .types = {{"INPUT", problem.input_type}, {"OUTPUT", problem.output_type}, {"REAL", problem.sum_type}}};
}

Repair::Repair(const Problem& problem, Taps taps, const Accelerator& device)
    : alarm_(device.make_buffer(std::vector<std::uint32_t>{0})),
      most_groups_(std::int64_t{3} * device.info.compute_units) {
  if (!may_be_exceptional(problem)) return;
  const ProgramSource program = repair_program(problem, device);
  geometry_.emplace(problem, Triple{1, program.integers.at("TILE_HEIGHT"), program.integers.at("TILE_WIDTH")},
                    device);
  taps_ = device.make_buffer(real_bytes(taps, problem.sum_type));
  tap_sum_ =
      real_bytes(static_cast<double>(std::accumulate(taps.begin(), taps.end(), 0.0L)), problem.sum_type);
  kernel_ = device.make_kernel(program);
}

void Repair::operator()(const Operands& operands, Stream stream) {
  if (!geometry_) return;
  const std::uint32_t tiles = checked_group_count(operands.batch * geometry_->tiles_per_item());
  kernel_->launch(std::min<std::int64_t>(tiles, most_groups_),
                  {operands.input.address, operands.output.address, geometry_->margins(), taps_, alarm_,
                   geometry_->frame(operands), stamp_, tiles, geometry_->fill(), tap_sum_},
                  stream);
}

std::int64_t Repair::scratch_bytes() const {
  return alarm_.bytes + taps_.bytes + (geometry_ ? geometry_->margins().bytes : 0);
}

}  // namespace faltung
