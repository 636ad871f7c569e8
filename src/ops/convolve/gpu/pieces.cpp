#include "ops/convolve/gpu/pieces.hpp"

#include <bit>

#include "core/arithmetic.hpp"

namespace faltung::convolution::gpu {
namespace {

constexpr std::int64_t threads = 128;

}  // namespace

Pieces::Pieces(const Triple& kernel, const Triple& piece, std::int64_t alignment)
    : pitch(static_cast<std::uint32_t>(round_up(volume(piece), alignment))) {
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    kernel_extents[axis] = static_cast<std::uint32_t>(kernel[axis]);
    extents[axis] = static_cast<std::uint32_t>(piece[axis]);
    counts[axis] = static_cast<std::uint32_t>(ceil_div(kernel[axis], piece[axis]));
  }
}

ProgramSource CutTaps::program(const Problem& problem) {
  return {.entry = "convolve/taps/cut", .threads = threads, .types = {{"REAL", problem.sum_type}}};
}

CutTaps::CutTaps(const Problem& problem, const Pieces& pieces, const Accelerator& device)
    : pieces_(pieces),
      count_(problem.kernels * pieces.per_kernel() * pieces.pitch),
      values_(device.allocate(count_ * size_of(problem.sum_type))),
      kernel_(device.make_kernel(program(problem))) {}

void CutTaps::launch(const Buffer& taps, const Buffer& criteria, std::int64_t points, Stream stream) {
  const std::int32_t levels = std::countr_zero(static_cast<std::uint64_t>(points));
  kernel_->launch(ceil_div(count_, threads),
                  {taps, values_, criteria, pieces_, count_, criteria.bytes > 0 ? 1U : 0U, levels,
                   static_cast<std::int32_t>(points >> levels)},
                  stream);
}

}  // namespace faltung::convolution::gpu
