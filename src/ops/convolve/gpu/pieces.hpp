#pragma once

#include "ops/convolve/gpu/frame.hpp"

namespace faltung::convolution::gpu {

/// Kernels cut into equal boxes of taps. As in kernels/convolve/taps/pieces.cl.
struct Pieces {
  /// Each piece starts at a multiple of `alignment` taps.
  Pieces(const Triple& kernel, const Triple& piece, std::int64_t alignment = 1);

  [[nodiscard]] std::int64_t per_kernel() const { return std::int64_t{counts[0]} * counts[1] * counts[2]; }

  std::array<std::uint32_t, 3> kernel_extents{}, extents{}, counts{};
  std::uint32_t pitch;
};

/// A problem's taps on the device, piece by piece.
class CutTaps {
 public:
  CutTaps(const Problem& problem, const Pieces& pieces, const Accelerator& device);

  [[nodiscard]] static ProgramSource program(const Problem& problem);

  void copy(const Buffer& taps, Stream stream) { launch(taps, {}, 1, stream); }

  /// Divided by the `points` of a transform, and by the power of two that each kernel's criteria
  /// name.
  void scale(const Buffer& taps, const Buffer& criteria, std::int64_t points, Stream stream) {
    launch(taps, criteria, points, stream);
  }

  [[nodiscard]] const Buffer& values() const { return values_; }

 private:
  void launch(const Buffer& taps, const Buffer& criteria, std::int64_t points, Stream stream);

  Pieces pieces_;
  std::int64_t count_;
  Buffer values_;
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace faltung::convolution::gpu
