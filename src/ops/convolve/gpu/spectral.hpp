#pragma once

// What the FFT methods share.

#include "ops/convolve/gpu/pieces.hpp"

namespace faltung::convolution::gpu {

/// As in kernels/convolve/parts/tile_pair.cl.
struct Run {
  static constexpr std::uint32_t taps_if_needed = 2;

  std::uint32_t holds_taps = 0;
  std::uint32_t pads_with_zeros = 0;
};

/// A kernel cut into as many parts as it takes to fit a block.
struct KernelCut {
  KernelCut(const Triple& kernel, const Triple& block);

  Triple counts{};
  Triple part{};
  Triple step{};  ///< The outputs of a block.
};

/// As in kernels/convolve/parts/tile_pair.cl. By default that of the run that makes a spectrum, whose images
/// are whole.
struct Partition {
  Partition() = default;
  explicit Partition(const KernelCut& cut);

  std::int32_t count = 1, down = 1, across = 1, depth = 1, height = 1, width = 1;
};

/// Whether hard tiles may read their sums back from the output, and add them up there. A gap that is kept
/// ends as NaN whatever was read.
[[nodiscard]] bool output_holds_sums(const Problem& problem);

/// Adds the constants that depend on the problem's types, its store and its treatment of NaN.
[[nodiscard]] ProgramSource with_element_types(ProgramSource program, const Problem& problem);

/// Adds the shared memory of kernels/convolve/checks/court.cl.
[[nodiscard]] ProgramSource with_court(ProgramSource program);

/// Compiles the programs side by side, and with them `others` that will be wanted next.
[[nodiscard]] std::vector<std::unique_ptr<Kernel>> make_kernels(std::vector<ProgramSource> programs,
                                                                const std::vector<ProgramSource>& others,
                                                                const Accelerator& device);

/// The taps as a batch of images, one for each part of each kernel, for the run that makes their spectra.
class TapImages {
 public:
  /// Each image has `extents`, which pass the part's only where one tap repeats along an axis that is not
  /// transformed. `points` is the length of the whole transform. With a `row_step`, a line of taps is folded
  /// into rows of so many. A complex kernel that rides as a pair is one image.
  TapImages(const Problem& problem, const Triple& part, const Triple& extents, std::int64_t points,
            const Accelerator& device, std::int64_t row_step = 0);

  void fill(const Buffer& taps, const Buffer& criteria, Stream stream) {
    parts_.scale(taps, criteria, points_, stream);
  }
  [[nodiscard]] std::int64_t scratch_bytes() const { return parts_.values().bytes; }

  Geometry geometry;
  Operands operands;
  Run run;

 private:
  CutTaps parts_;
  std::int64_t points_;
};

/// Whether the device has room for a stack's spectra of so many bytes each. They lie outside every budget.
[[nodiscard]] bool has_room_for_spectra(const Problem& problem, std::int64_t bytes, const Device& device);

/// So many images of the sum type in bytes, within what the device can spare. Small problems get more.
[[nodiscard]] std::int64_t scratch_budget(const Problem& problem, double images, const Device& device);

/// Pairs of tiles in one item of the batch.
[[nodiscard]] constexpr std::int64_t count_pairs(std::int64_t tiles) { return (tiles + 1) / 2; }

/// The same for a problem whose pairs may be the parts of complex tiles.
[[nodiscard]] inline std::int64_t count_pairs(const Problem& problem, const Triple& step) {
  const std::int64_t tiles = count_tiles(problem, step);
  return problem.parts == Parts::as_pair ? tiles : count_pairs(tiles);
}

}  // namespace faltung::convolution::gpu
