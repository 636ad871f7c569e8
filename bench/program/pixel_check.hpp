#pragma once

/// Holds a sample of a `same` convolution's outputs to the three rules of accuracy, by float64 sums.

#include <cstdint>
#include <string>

#include "faltung/convolve.hpp"

namespace faltung::bench {

struct PixelVerdict {
  std::int64_t pixels = 0;
  std::int64_t wrong_pixels = 0;
  double worst_error = 0;  ///< Over |k|_1 times the largest magnitude in the pixel's window.
  std::string first_fault = {};
};

/// Dense host arrays of up to three axes: a float64 kernel, and an image and its result of float32 or
/// float64. Of the options, only the boundary and the policy for NaN count, and the fill is zero.
[[nodiscard]] PixelVerdict check_pixels(const ConstView& image, const ConstView& kernel,
                                        const ConvolutionOptions& options, const ConstView& out);

}  // namespace faltung::bench
