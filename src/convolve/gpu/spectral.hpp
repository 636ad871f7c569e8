#pragma once

// What the two FFT methods share.

#include "convolve/gpu/frame.hpp"

namespace faltung {

/// As in kernels/arith/tile_pair.cl.
struct Run {
  std::uint32_t stamp = 0;
  std::uint32_t holds_taps = 0;
  std::uint32_t pads_with_zeros = 0;
};

/// Adds the constants of kernels/group/pair_load.cl and pair_store.cl.
[[nodiscard]] ProgramSource with_element_types(ProgramSource program, const Problem& problem);

/// Compiles the programs side by side, and the repair program with them if the problem needs it.
[[nodiscard]] std::vector<std::unique_ptr<Kernel>> make_kernels(std::vector<ProgramSource> programs,
                                                                const Problem& problem,
                                                                const Accelerator& device);

/// The taps as a batch of images, one for each part of the kernel, for the run that makes their spectrum.
/// They are scaled by a power of two to keep the transform in range; `gain` undoes that.
struct TapImages {
  /// Each image has `extents`, which pass the part's only where one tap repeats along an axis that is not
  /// transformed. `points` is the length of the whole transform, which the scaling divides by.
  TapImages(const Problem& problem, Taps taps, const Triple& part, const Triple& extents, std::int64_t points,
            const Accelerator& device);

  Geometry geometry;
  Buffer values;
  Operands operands;
  RealBytes gain;
};

/// Pairs of tiles in one item of the batch.
[[nodiscard]] constexpr std::int64_t count_pairs(std::int64_t tiles) { return (tiles + 1) / 2; }

}  // namespace faltung
