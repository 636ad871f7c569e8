#include "ops/convolve/gpu/resum.hpp"

#include <algorithm>

namespace faltung::convolution::gpu {
namespace {

constexpr std::int64_t resident_groups = 16;

constexpr std::int64_t outputs_per_thread = 8;

/// A running sum of this many terms keeps the error bound.
constexpr std::int64_t chunk_taps = 256;

}  // namespace

Triple resum_tile(const Problem& problem) {
  return problem.output[y_axis] == 1 ? Triple{1, 1, 256} : Triple{1, 16, 16};
}

ProgramSource resum_program(const Problem& problem) {
  const auto [depth, height, width] = resum_tile(problem);
  const std::int64_t chunk_height = height == 1 ? 1 : 16;
  const std::int64_t chunk_width = height == 1 ? 64 : chunk_taps / chunk_height;
  const std::int64_t samples = (height + chunk_height - 1) * (width + chunk_width + 4);
  const ProgramSource program{
      .entry = "convolve/resum",
      .threads = height * width / outputs_per_thread,
      .shared_bytes = ((problem.interpolate ? 2 : 1) * samples + chunk_taps) * size_of(problem.sum_type) + 32,
      .resident_groups = resident_groups,
      .integers = {{"TILE_HEIGHT", height},
                   {"TILE_WIDTH", width},
                   {"CHUNK_HEIGHT", chunk_height},
                   {"CHUNK_WIDTH", chunk_width},
                   {"INTERPOLATE", problem.interpolate}},
      .types = {{"INPUT", problem.input_type}, {"REAL", problem.sum_type}},
      .may_start_early = true};
  return with_store(program, problem);
}

Resum::Resum(const Problem& problem, const Accelerator& device)
    : geometry_(problem, resum_tile(problem), device),
      grid_(problem, resum_tile(problem)),
      list_(make_worklist(problem.batch * geometry_.tiles_per_item(), device)),
      kernel_(device.make_kernel(resum_program(problem))),
      most_groups_(resident_groups * device.info.compute_units) {}

void Resum::operator()(const Operands& operands, const Buffer& taps, Stream stream) {
  const std::uint32_t tiles = checked_group_count(operands.batch * geometry_.tiles_per_item());
  kernel_->launch(std::min<std::int64_t>(tiles, most_groups_),
                  {operands.input.address, operands.output.address, operands.others[0].address,
                   operands.others[1].address, geometry_.margins(), taps, list_, geometry_.frame(operands),
                   tiles, geometry_.fill()},
                  stream);
}

}  // namespace faltung::convolution::gpu
