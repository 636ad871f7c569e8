#pragma once

#include "ops/convolve/gpu/band_blocks.hpp"
#include "ops/convolve/gpu/criteria.hpp"
#include "ops/convolve/gpu/probe_lattice.hpp"
#include "ops/convolve/gpu/rare_spectra.hpp"
#include "ops/convolve/gpu/resum.hpp"

namespace faltung::convolution::gpu {

/// The programs that `Bands` needs, to be compiled beside a method's own.
[[nodiscard]] std::vector<ProgramSource> band_programs(const Problem& problem, const BandBlocks& blocks,
                                                       const Device& device);

/// What the passes of the fft method share with whatever follows them.
struct WaveBuffers {
  const Buffer& scratch;
  const Buffer& taps;
  const Buffer& criteria;
  const Buffer& list;  ///< For what the passes cannot answer for, in the tiles of `grid`.
  const TileGrid& grid;
};

/// Finishes the pairs of tiles that an FFT method put on its list, without the host ever learning whether
/// there were any. It also holds what the method needs to know of the taps.
class Bands {
 public:
  /// Its scratch memory stays within about `budget` bytes, and is at least `shared_bytes`, which the method
  /// may use between the runs of this.
  Bands(const Problem& problem, const BandBlocks& blocks, std::int64_t budget, std::int64_t shared_bytes,
        const Accelerator& device);

  /// Derives the criteria.
  void set_taps(const TapStack& taps, Stream stream);

  /// Makes the spectra now, for a method that has the same tiles and reads them too.
  void make_spectra(Stream stream);

  /// Such a method may also make them itself, from these images.
  [[nodiscard]] const TapImages& leave_spectra_to_method();

  [[nodiscard]] WaveBuffers for_waves() const { return {scratch_, taps_, criteria(), list_, grid_}; }
  [[nodiscard]] const Buffer& list() const { return list_; }
  [[nodiscard]] const Buffer& taps() const { return taps_; }
  [[nodiscard]] const Buffer& criteria() const { return criteria_.of_kernels(); }
  [[nodiscard]] const Buffer& spectra() const { return spectra_; }
  [[nodiscard]] const TileGrid& grid() const { return grid_; }
  [[nodiscard]] const Buffer& scratch() const { return scratch_; }

  void operator()(const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  /// As in kernels/convolve/bands/state.cl.
  struct Layout {
    BandScratch scratch;
    std::uint32_t pairs;
    float square_unit;
  };

  void launch(const Geometry& geometry, const Operands& operands, const Partition& partition, Run run,
              Stream stream);

  ProbeLattice lattice_;
  Partition partition_;
  Geometry geometry_;
  TileGrid grid_;
  std::int64_t groups_;
  Layout layout_;
  std::unique_ptr<Kernel> kernel_;  ///< Null unless the problem is judged.
  Criteria criteria_;
  TapImages images_;
  RareSpectra schedule_;
  Buffer list_;
  Buffer taps_;
  Buffer spectra_;
  Buffer scratch_;
  std::array<Buffer, 3> roots_;  ///< For the passes along z and y, and the outer one.
  std::optional<Resum> resum_;
};

}  // namespace faltung::convolution::gpu
