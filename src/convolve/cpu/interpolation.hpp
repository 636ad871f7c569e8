#pragma once

#include "convolve/solver.hpp"

namespace faltung::cpu {

/// Follows an executor that propagates NaN, if that met any. Each tile that one reaches is
/// done again as two convolutions, of the samples with zeros for NaN and of their weights, whose quotient is
/// stored. With `may_transform` these are tried by FFT first, and summed directly only where the weights are
/// small enough to amplify its rounding.
[[nodiscard]] std::unique_ptr<Executor> with_interpolation(std::unique_ptr<Executor> propagating,
                                                           const Problem& problem, Taps taps,
                                                           bool may_transform);

}  // namespace faltung::cpu
