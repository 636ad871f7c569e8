#pragma once

#include "ops/convolve/gpu/spectral.hpp"
#include "transform/float/group_fft.hpp"

namespace faltung::convolution::gpu {

/// The most samples of a tile whose products are added directly. They cost about as much as a transform.
constexpr std::int64_t most_listed = 512;

/// Where a group of kernels/convolve/bands.cl keeps what, in bytes. Its block comes first.
struct BandScratch {
  std::int64_t pitch, sums, missing, marks, lists;
};

/// How kernels/convolve/bands.cl cuts a problem into blocks, each of which one group takes through every
/// pass.
struct BandBlocks {
  /// `outer` covers whole rows of the block. The passes along y and z take as many points at a time.
  BandBlocks(const Problem& problem, const Triple& block, const floating::GroupFft& outer);

  [[nodiscard]] bool has_y_pass() const { return !outer.along_y && cut.part[y_axis] > 1; }
  [[nodiscard]] bool has_z_pass() const { return block[z_axis] > 1; }
  /// The transform of a strip along y or z. A stand-in where there is no such pass.
  [[nodiscard]] floating::GroupFft strip(Axis axis) const;
  /// The length of the whole transform.
  [[nodiscard]] std::int64_t points() const;

  [[nodiscard]] ProgramSource program(const Problem& problem, const Device& device) const;
  [[nodiscard]] BandScratch scratch(const Problem& problem) const;
  [[nodiscard]] std::int64_t spectra_bytes() const;

  /// As many as fill the device, have work, and fit `budget` bytes together with the spectra; at least one.
  [[nodiscard]] std::int64_t groups(const Problem& problem, const Device& device, std::int64_t budget) const;

  Triple block;
  floating::GroupFft outer;
  KernelCut cut;
  Triple footprint;  ///< The samples under a tile, rounded up to powers of two along y and x.
};

/// The blocks that would take a problem through the transform soonest, within about `budget` bytes.
[[nodiscard]] BandBlocks choose_band_blocks(const Problem& problem, const Device& device,
                                            std::int64_t budget);

}  // namespace faltung::convolution::gpu
