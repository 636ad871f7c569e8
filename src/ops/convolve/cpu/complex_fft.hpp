#pragma once

// The FFT method for a complex problem that comes as `Parts::as_planes`.

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// Whether the two parts of each block can ride through one transform.
[[nodiscard]] bool pairs_parts(const Problem& problem);

/// The parameters name a block of the `paired` problem.
[[nodiscard]] std::unique_ptr<Executor> build_complex_fft(const Problem& problem,
                                                          const Parameters& parameters, const Device& device);

}  // namespace faltung::convolution::cpu
