#pragma once

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/frame.hpp"

namespace faltung::convolution::gpu {

/// An empty list for so many items, as in kernels/convolve/checks/worklist.cl.
[[nodiscard]] inline Buffer make_worklist(std::int64_t items, const Accelerator& device) {
  return device.make_buffer(std::vector<std::uint32_t>(3 + 4 * std::int64_t{checked_group_count(items)}));
}

/// How another kernel cuts the outputs into tiles. As in kernels/convolve/checks/report.cl.
struct TileGrid {
  TileGrid() = default;
  TileGrid(const Problem& problem, const Triple& step) {
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      steps[axis] = static_cast<std::uint32_t>(step[axis]);
      tiles[axis] = static_cast<std::uint32_t>(ceil_div(problem.output[axis], step[axis]));
    }
  }

  std::array<std::uint32_t, 3> steps{};
  std::array<std::uint32_t, 3> tiles{};
};

}  // namespace faltung::convolution::gpu
