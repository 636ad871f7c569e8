#pragma once

#include "ops/convolve/gpu/worklist.hpp"

namespace faltung::convolution::gpu {

/// The outputs that kernels/convolve/resum.cl sums at a time. Both sides are powers of two. The tile is
/// small, since it mostly follows the edge of a gap.
[[nodiscard]] Triple resum_tile(const Problem& problem);

[[nodiscard]] ProgramSource resum_program(const Problem& problem);

/// Sums directly the tiles on its list.
class Resum {
 public:
  Resum(const Problem& problem, const Accelerator& device);

  [[nodiscard]] const Buffer& list() const { return list_; }
  [[nodiscard]] const TileGrid& grid() const { return grid_; }

  /// `taps` is the buffer of a `TapStack`.
  void operator()(const Operands& operands, const Buffer& taps, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const { return list_.bytes + geometry_.margins().bytes; }

 private:
  Geometry geometry_;
  TileGrid grid_;
  Buffer list_;
  std::unique_ptr<Kernel> kernel_;
  std::int64_t most_groups_;
};

}  // namespace faltung::convolution::gpu
