#pragma once

#include "ops/convolve/reduction.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

/// The adjoint of a convolution's linear part. It spreads each output back over its window, which is a
/// correlation with the reversed conjugate taps. Unless the boundary is constant, that covers the whole
/// extended image, whose margins are then added to the samples that the boundary rule read them from.
[[nodiscard]] Reduction adjoint_of(const Reduction& forward);

/// That of the sums, complex if the output is.
[[nodiscard]] ElementType adjoint_type(const Reduction& forward);

/// The executor of the adjoint's `problem`, followed by the folding of `forward`'s margins. The combination
/// applies to the folded result, whose extents its arrays have.
[[nodiscard]] std::unique_ptr<Executor> build_folding(const Candidate& candidate, const Problem& problem,
                                                      const Problem& forward, const Device& device);

}  // namespace faltung::convolution
