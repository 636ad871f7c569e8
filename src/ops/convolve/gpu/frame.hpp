#pragma once

#include "ops/convolve/solver.hpp"
#include "runtime/accelerator.hpp"
#include "runtime/real_values.hpp"

namespace faltung::convolution::gpu {

/// As in kernels/convolve/parts/frame.cl. Strides are in elements.
struct Frame {
  struct Axis {
    std::int64_t samples, outputs, input_stride, output_stride;
    std::int32_t taps, lead, trail, margin, step;
    std::uint32_t tiles, reciprocal, shift;
  };

  struct Other {
    std::int64_t offset, batch_stride, round_stride, z_stride, y_stride, x_stride;
  };

  struct Stack {
    std::uint32_t count, first, step, reciprocal, shift, unused;
  };

  std::array<Axis, 3> axes;
  Stack stack;
  std::int64_t input_offset, output_offset, input_batch_stride, output_batch_stride, input_round_stride,
      output_round_stride;
  std::array<Other, most_others> others;
  std::array<std::byte, sizeof(Constants)> constants;  ///< The rule's, in the sum type.
};

/// Adds the constants of kernels/convolve/parts/frame.cl and store.cl.
[[nodiscard]] ProgramSource with_store(ProgramSource program, const Problem& problem);

/// A number below 2^31 is divided by multiplying it by `reciprocal` and shifting.
struct Divisor {
  explicit Divisor(std::int64_t value);

  std::uint32_t shift;
  std::uint32_t reciprocal;
};

/// The tiles of `step` outputs that cover one item of the batch.
[[nodiscard]] std::int64_t count_tiles(const Problem& problem, const Triple& step);

/// The share of those tiles that lie at an edge of the image in y or x, and so load and store the slow way.
[[nodiscard]] double share_at_edge(const Problem& problem, const Triple& step);

/// A problem cut into tiles of `step` outputs, as every convolution kernel takes it.
class Geometry {
 public:
  Geometry(const Problem& problem, const Triple& step, const Accelerator& device);

  [[nodiscard]] Frame frame(const Operands& operands) const;
  [[nodiscard]] std::int64_t tiles_per_item() const { return tiles_per_item_; }
  [[nodiscard]] const Buffer& margins() const { return margins_; }
  [[nodiscard]] const RealBytes& fill() const { return fill_; }

  [[nodiscard]] bool pads_with_zeros() const { return pads_with_zeros_; }

 private:
  Frame frame_{};
  bool is_wide_;
  std::int64_t input_size_;
  std::int64_t output_size_;
  std::vector<ElementType> other_types_;
  std::int64_t tiles_per_item_;
  Buffer margins_;
  RealBytes fill_;
  bool pads_with_zeros_;
};

}  // namespace faltung::convolution::gpu
