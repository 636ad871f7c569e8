#pragma once

#include "ops/convolve/cpu/stencil.hpp"

namespace faltung::convolution::cpu {

/// The stencil's sums over those taps that are not zero, in one running sum. The taps are not woven.
void sum_sparse(const Stencil<float>& stencil);
void sum_sparse(const Stencil<double>& stencil);

}  // namespace faltung::convolution::cpu
