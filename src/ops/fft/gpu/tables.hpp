#pragma once

#include "ops/fft/gpu/pass.hpp"
#include "ops/fft/solver.hpp"

namespace faltung::fourier::gpu {

/// The constant arguments of a pass's kernel. Those that it does not read are empty.
struct Tables {
  Buffer roots;
  Buffer turns;
  Buffer weights;
  Buffer spectrum;

  [[nodiscard]] std::int64_t bytes() const {
    return roots.bytes + turns.bytes + weights.bytes + spectrum.bytes;
  }
};

/// Computed in float64 and rounded once.
[[nodiscard]] Tables make_tables(const AxisPass& pass, const Problem& problem, std::int64_t chirp_count,
                                 const Accelerator& device);

}  // namespace faltung::fourier::gpu
