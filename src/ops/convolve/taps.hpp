#pragma once

#include <vector>

#include "faltung/convolve.hpp"

namespace faltung::convolution {

struct KernelValues {
  std::vector<double> real;
  std::vector<double> imaginary;  ///< Empty for a real kernel.
};

/// The kernel's values in C order, from wherever it lies: checked, and normalised and conjugated as the
/// options ask.
[[nodiscard]] KernelValues read_taps(const ConstView& kernel, const ConvolutionOptions& options,
                                     ElementType sum_type);

void require_few_enough_taps(const Shape& kernel);

}  // namespace faltung::convolution
