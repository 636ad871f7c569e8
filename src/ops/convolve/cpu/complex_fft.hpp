#pragma once

// The FFT method for a complex problem that comes as planes or as a pair.

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// Whether the two parts of each block can ride through one transform.
[[nodiscard]] bool pairs_parts(const Problem& given);

[[nodiscard]] inline bool needs_terms(const Problem& problem) {
  return problem.parts == Parts::as_pair && !pairs_parts(problem);
}

[[nodiscard]] std::vector<Recipe> complex_fft_recipes(const Problem& problem, const Device& device);

[[nodiscard]] std::unique_ptr<Executor> build_complex_fft(const Problem& problem,
                                                          const Parameters& parameters, const Device& device);

}  // namespace faltung::convolution::cpu
