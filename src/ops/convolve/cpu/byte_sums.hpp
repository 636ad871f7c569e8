#pragma once

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// An executor that sums 8-bit samples in 16-bit integers whenever the taps allow it, and leaves other taps
/// to `general`. It is `general` itself if the problem rules that out.
[[nodiscard]] std::unique_ptr<Executor> with_byte_sums(const Problem& original,
                                                       std::unique_ptr<Executor> general);

}  // namespace faltung::convolution::cpu
