#pragma once

#include <optional>

#include "ops/convolve/gpu/band_blocks.hpp"
#include "ops/convolve/gpu/criteria.hpp"
#include "ops/convolve/gpu/resum.hpp"

namespace faltung::convolution::gpu {

/// The programs that `Bands` needs, to be compiled beside a method's own.
[[nodiscard]] std::vector<ProgramSource> band_programs(const Problem& problem, const BandBlocks& blocks,
                                                       const Device& device);

/// Finishes the pairs of tiles that an FFT method put on its list, without the host ever learning whether
/// there were any.
class Bands {
 public:
  /// Its scratch memory stays within about `budget` bytes, and is at least `shared_bytes`, which the method
  /// may use between the runs of this.
  Bands(const Problem& problem, Taps taps, const BandBlocks& blocks, std::int64_t budget,
        std::int64_t shared_bytes, const Accelerator& device);

  [[nodiscard]] const Buffer& list() const { return list_; }
  [[nodiscard]] const Buffer& taps() const { return taps_; }
  [[nodiscard]] const TileGrid& grid() const { return grid_; }
  [[nodiscard]] const Buffer& scratch() const { return scratch_; }

  /// In the units of the transformed taps.
  [[nodiscard]] const RealBytes& tap_sum() const { return tap_sum_; }

  /// For the method's own tiles.
  [[nodiscard]] Criteria criteria(const Triple& step) const {
    return {problem_, floor_, probes_, least_weight_, step};
  }

  void operator()(const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  /// As in kernels/convolve/bands/state.cl.
  struct Layout {
    BandScratch scratch;
    std::uint32_t pairs;
    std::int32_t band_bins;
    float square_unit, trusted;
  };

  void launch(const Geometry& geometry, const Operands& operands, const Partition& partition, Run run,
              Stream stream);

  Problem problem_;
  NoiseFloor floor_;
  Probes probes_;
  double least_weight_ = 0;
  std::optional<Criteria> criteria_;
  Partition partition_;
  Geometry geometry_;
  TileGrid grid_;
  std::int64_t groups_;
  Layout layout_{};
  RealBytes tap_sum_;
  std::unique_ptr<Kernel> kernel_;
  Buffer list_;
  Buffer taps_;
  Buffer spectra_;
  Buffer scratch_;
  Buffer floors_;                ///< For each part of the kernel.
  std::array<Buffer, 3> roots_;  ///< For the passes along z and y, and the outer one.
  Resum resum_;
};

}  // namespace faltung::convolution::gpu
