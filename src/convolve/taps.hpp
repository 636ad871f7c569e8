#pragma once

#include <vector>

#include "faltung/convolve.hpp"

namespace faltung {

/// The kernel's values in C order, from wherever it lies: checked, and normalised if the options ask.
[[nodiscard]] std::vector<double> read_taps(const ConstView& kernel, const ConvolutionOptions& options,
                                            ElementType sum_type);

}  // namespace faltung
