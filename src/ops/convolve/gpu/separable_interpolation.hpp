#pragma once

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::gpu {

/// The method `separable` on a GPU, for a problem that interpolates: its passes run over the values and over
/// their weights, and a last kernel divides.
[[nodiscard]] std::unique_ptr<Executor> build_separable_quotient(const Problem& problem, Taps taps,
                                                                 const Device& device);

}  // namespace faltung::convolution::gpu
