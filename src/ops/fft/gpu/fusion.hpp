#pragma once

#include "ops/fft/gpu/pass.hpp"
#include "ops/fft/solver.hpp"

namespace faltung::fourier::gpu {

/// The largest part of an array that two passes are worth fusing over.
constexpr std::int64_t most_slab_bytes = 8 << 20;

/// Whether the device's groups can wait for each other, and its cache holds some slabs.
[[nodiscard]] bool suits_fusion(const Device& device);

/// Gives two consecutive passes one launch, and groups of one size. Returns false and leaves them as they
/// are if they have no slabs in common that are small enough, or if the device's groups cannot hold them.
bool fuse(AxisPass& first, AxisPass& second, const Problem& problem, const Parameters& style,
          const Device& device);

}  // namespace faltung::fourier::gpu
