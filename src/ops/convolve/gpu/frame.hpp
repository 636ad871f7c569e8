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

  std::array<Axis, 3> axes;
  std::int64_t input_offset, output_offset, input_batch_stride, output_batch_stride;
};

/// A number below 2^31 is divided by multiplying it by `reciprocal` and shifting.
struct Divisor {
  explicit Divisor(std::int64_t value);

  std::uint32_t shift;
  std::uint32_t reciprocal;
};

/// The tiles of `step` outputs that cover one item of the batch.
[[nodiscard]] std::int64_t count_tiles(const Problem& problem, const Triple& step);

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
  std::int64_t input_size_;
  std::int64_t output_size_;
  std::int64_t tiles_per_item_;
  Buffer margins_;
  RealBytes fill_;
  bool pads_with_zeros_;
};

}  // namespace faltung::convolution::gpu
