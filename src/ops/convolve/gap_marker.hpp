#pragma once

#include <memory>

#include "ops/convolve/solver.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::convolution {

/// The last step of `NanPolicy::preserve`, on any device: writes NaN to each output whose sample is NaN. An
/// integer output gets 0, as it does for every NaN.
class GapMarker {
 public:
  /// `image` is a real floating-point type, and `out` any real one.
  GapMarker(ElementType image, ElementType out, const Device& device);

  /// Queues the work. The views have one shape, any strides, and do not overlap.
  void operator()(const ConstView& image, const View& out, Stream stream);

 private:
  std::unique_ptr<Kernel> kernel_;  ///< Null on the CPU.
};

/// Follows an executor whose output lies on its input's grid with a `GapMarker`.
[[nodiscard]] std::unique_ptr<Executor> with_marked_gaps(std::unique_ptr<Executor> interpolating,
                                                         const Problem& problem, const Device& device);

}  // namespace faltung::convolution
