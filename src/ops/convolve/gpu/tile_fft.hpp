#pragma once

#include "ops/convolve/gpu/bands.hpp"

namespace faltung::convolution::gpu {

/// How the method tile-fft cuts a problem.
struct TileCut : KernelCut {
  TileCut(const Problem& problem, const Parameters& parameters);

  [[nodiscard]] bool is_whole() const { return volume(counts) == 1; }
  [[nodiscard]] ProgramSource program(const Problem& problem, const Device& device) const;
  [[nodiscard]] std::int64_t spectra_bytes() const;  ///< Of one kernel.
  [[nodiscard]] double estimate(const Problem& problem, const Device& device) const;

  /// A whole kernel keeps its pairs of tiles there, so that no other pair is done again with a hard one.
  [[nodiscard]] BandBlocks band_blocks(const Problem& problem, const Device& device) const;
  [[nodiscard]] static std::int64_t band_budget(const Problem& problem, const Device& device);

  floating::GroupFft fft;
};

/// Whether the kernels of a bank share the forward transforms of its image. They pass through scratch memory,
/// which only several kernels repay.
[[nodiscard]] inline bool shares_transforms(const Problem& problem, const TileCut& tiling) {
  constexpr std::int64_t fewest_kernels = 3;
  return problem.bank >= fewest_kernels && tiling.is_whole() && problem.is_judged;
}

[[nodiscard]] std::unique_ptr<Executor> build_bank(const Problem& problem, const TileCut& tiling,
                                                   const Accelerator& device);

}  // namespace faltung::convolution::gpu
