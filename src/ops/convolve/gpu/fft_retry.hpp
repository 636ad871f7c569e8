#pragma once

#include "ops/convolve/gpu/band_blocks.hpp"
#include "ops/convolve/gpu/fft_passes.hpp"

namespace faltung::convolution::gpu {

/// Whether hard blocks would take far longer than the method itself, since each is left to one group.
[[nodiscard]] bool is_worth_retrying(const Problem& problem, const FftPasses& passes,
                                     const BandBlocks& blocks, const Device& device);

/// The fft method with a second try in float64. Null if the device cannot hold one.
[[nodiscard]] std::unique_ptr<Executor> build_with_retry(const Problem& problem, FftPasses passes,
                                                         const Accelerator& device);

}  // namespace faltung::convolution::gpu
