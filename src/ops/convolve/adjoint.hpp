#pragma once

#include "ops/convolve/reduction.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

/// The adjoint of a convolution's linear part. It spreads each output back over its window, which is a
/// correlation with the reversed conjugate taps. Unless the boundary is constant, that covers the whole
/// extended image, whose margins are then added to the samples that the boundary rule read them from.
[[nodiscard]] Reduction adjoint_of(const Reduction& forward);

/// Wraps the executor of the adjoint's `problem` in the folding of `forward`'s margins.
[[nodiscard]] std::unique_ptr<Executor> with_folded_margins(std::unique_ptr<Executor> spread,
                                                            const Problem& problem, const Problem& forward,
                                                            const Device& device);

}  // namespace faltung::convolution
