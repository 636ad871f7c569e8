#pragma once

/// The naive oracle: it pads the image explicitly and sums every tap. It shares no code with the solvers or
/// with the reduction of options to a problem, and expects valid arguments.

#include <vector>

#include "faltung/convolve.hpp"
#include "reference/tensor.hpp"

namespace faltung::reference {

/// A convolution's exact result, and how far a method may stray from it.
struct Expectation {
  Tensor exact;  ///< Before the cast to `type`.
  ElementType type = ElementType::float32;
  /// t |k|_1 |x|_2, where x is the extended image without its huge and non-finite samples. Counting those
  /// would excuse any result.
  double bound = 0;
  /// t sum |k| |x| over the window of each output that a huge sample reaches, and 0 at the others.
  std::vector<double> local_bounds;
};

/// Both views are of host memory. The options' method, device and effort play no part.
[[nodiscard]] Expectation convolve(const ConstView& image, const ConstView& kernel,
                                   const ConvolutionOptions& options = {});

}  // namespace faltung::reference
