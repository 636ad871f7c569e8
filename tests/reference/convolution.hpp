#pragma once

/// The naive oracle: it pads the image explicitly and sums every tap. It shares no code with the solvers or
/// with the reduction of options to a problem, and expects valid arguments.

#include <cstdint>
#include <vector>

#include "faltung/convolve.hpp"
#include "reference/tensor.hpp"

namespace faltung::reference {

/// The signs of the products in a window, as bits.
enum Signs : std::uint8_t { all_zero = 0, some_positive = 1, some_negative = 2 };

/// What one output answers for.
struct PixelBound {
  double error = 0;      ///< t |k|_1 m, where m is the largest finite magnitude in its window.
  double underflow = 0;  ///< What the loss of subnormal samples and sums excuses.
  std::uint8_t signs = all_zero;
};

/// A convolution's exact result, and how far a method may stray from it.
struct Expectation {
  Tensor exact;  ///< Before the cast to `type`.
  ElementType type = ElementType::float32;
  /// t |k|_1 |x|_2, where x is the extended image without its non-finite samples. It is infinite where gaps
  /// are interpolated.
  long double bound = 0;
  std::vector<PixelBound> pixels;
};

/// Both views are of host memory. The options' method, device and effort play no part. Interpolation over
/// gaps needs taps of one sign.
[[nodiscard]] Expectation convolve(const ConstView& image, const ConstView& kernel,
                                   const ConvolutionOptions& options = {});

/// The adjoint of the convolution of an image of `shape`. An output onto which the boundary folds several
/// windows answers for all of them.
[[nodiscard]] Expectation adjoint(const ConstView& input, const Shape& shape, const ConstView& kernel,
                                  const ConvolutionOptions& options = {});

}  // namespace faltung::reference
