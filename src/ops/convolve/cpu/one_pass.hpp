#pragma once

// The method `separable` in one pass over memory, for a problem that does not interpolate.

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// Whether the lines are short enough to be summed directly, with little memory for each thread.
[[nodiscard]] bool suits_one_pass(const Problem& original, const Device& device);

[[nodiscard]] double one_pass_seconds(const Problem& original, const Device& device);
[[nodiscard]] std::unique_ptr<Executor> build_one_pass(const Problem& problem, const Device& device);

}  // namespace faltung::convolution::cpu
