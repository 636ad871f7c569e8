#pragma once

#include "ops/fft/solver.hpp"

namespace faltung::fourier::cufft {

/// A problem as cuFFT takes it: dense, with the batch either outside or inside the axes that it transforms.
struct Layout {
  /// Chooses the problem's own order of axes if cuFFT can take that.
  explicit Layout(const fourier::Problem& problem);

  /// Whether a view of the problem's input or output is laid out so, and aligned as cuFFT requires.
  [[nodiscard]] bool fits(const ConstView& view) const;

  /// Such a view at `address`.
  [[nodiscard]] View view(const Address& address, ElementType type, const Shape& shape) const;

  std::vector<int> order;  ///< The problem's axes, slowest first.
  Shape lengths;           ///< At least one. Axes of length 1 are left out where they can be.
  std::int64_t batch = 1;
  bool is_batch_inside = false;
};

}  // namespace faltung::fourier::cufft
