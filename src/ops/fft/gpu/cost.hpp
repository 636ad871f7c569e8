#pragma once

#include <span>

#include "ops/fft/gpu/pass.hpp"
#include "ops/fft/solver.hpp"

namespace faltung::fourier::gpu {

/// Whether the array is too large for the cache to keep from one pass to the next.
[[nodiscard]] bool is_large(const Problem& problem);

/// The estimated time of a schedule.
[[nodiscard]] double seconds_of(std::span<const AxisPass> passes, const Problem& problem,
                                const Device& device);

}  // namespace faltung::fourier::gpu
