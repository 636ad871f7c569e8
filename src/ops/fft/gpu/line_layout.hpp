#pragma once

#include <cstdint>
#include <vector>

#include "core/axis_pairs.hpp"
#include "ops/fft/gpu/pass.hpp"

namespace faltung::fourier::gpu {

/// The `Layout` of kernels/fft/parts/layout.cl.
struct LineLayout {
  /// Divides values below 2^31 by a product and a shift.
  struct Divider {
    explicit Divider(std::int64_t value = 1);

    std::uint32_t divisor, multiplier, shift;
  };

  struct Side {
    std::int64_t offset, stride, inner_stride, outer_stride, outermost_stride;
  };

  Side input{}, output{};
  Divider inner, done, to_do, outer;
  std::uint32_t lines = 0;
  std::uint32_t count = 0;
  std::uint32_t fine_bits = 0;
  std::uint32_t unused = 0;
};

/// The lines of one launch, and the batch axes that are left for the host to loop over.
struct LineWalk {
  LineLayout layout;
  std::vector<AxisPair> loops;
  /// Whether one launch numbers all lines as it would in dense arrays.
  bool is_in_order = false;
};

/// The `Slabs` of kernels/fft/fused.cl.
struct SlabLayout {
  LineLayout::Divider step;
  std::uint32_t count = 1, lag = 0;
  std::uint32_t first_groups = 0, first_lines = 0, second_lines = 0;
};

/// `shape` gives the extents of the axes besides the pass's. The layout's offsets are left zero.
[[nodiscard]] LineWalk walk_lines(const AxisPass& pass, const Shape& shape, const Strides& input,
                                  const Strides& output, ElementType real_type);

/// How many low bits of a power index the fine half of a pass's twiddles.
[[nodiscard]] int fine_bits_of(const AxisPass& pass);

}  // namespace faltung::fourier::gpu
