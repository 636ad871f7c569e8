#pragma once

#include "ops/convolve/gpu/bands.hpp"
#include "ops/convolve/gpu/fft_passes.hpp"

namespace faltung::convolution::gpu {

/// Takes a problem's blocks through the passes of the fft method, as many at a time as scratch memory holds.
class Waves {
 public:
  /// It compiles the `others` beside its own programs.
  Waves(const Problem& problem, FftPasses passes, const std::vector<ProgramSource>& others,
        const Accelerator& device);

  /// Makes the spectra. A second attempt may put that off.
  void set_taps(const WaveBuffers& buffers, Stream stream);

  /// See `Attempt` for the gate.
  void run(const Operands& operands, const WaveBuffers& buffers, const Address& gate, Stream stream);

  /// What it needs of `WaveBuffers::scratch`, and what it holds itself.
  [[nodiscard]] std::int64_t wave_bytes() const { return wave_bytes_; }
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  /// What every pass over some blocks needs.
  struct Job {
    const Geometry& geometry;
    const Operands& operands;
    const WaveBuffers& buffers;
    const Address& gate;
    Run run;
    Stream stream;
  };

  [[nodiscard]] Wave wave_of(std::int64_t first, std::int64_t count) const;
  [[nodiscard]] std::int64_t outer_groups(const Wave& wave, const Triple& extents) const;
  /// Notes the work of a pass in the wave, and returns the groups to launch for it.
  [[nodiscard]] std::int64_t deal_out(Wave& wave, std::int64_t groups) const;
  void make_spectra(const WaveBuffers& buffers, const Address& gate, Run run, Stream stream);
  /// The passes before the product.
  void transform(const Job& job, const Buffer& blocks, Wave wave);
  void launch_middle(const Job& job, std::size_t index, const Buffer& blocks, Wave wave);
  /// The product, and the passes after it.
  void finish(const Job& job, Wave wave);

  FftPasses passes_;
  Parts parts_;
  std::int64_t channels_;  ///< That share one kernel.
  std::int64_t pairs_per_item_;
  std::int64_t wave_bytes_;
  std::int64_t most_groups_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
  Geometry geometry_;
  ProbeLattice lattice_;
  TapImages images_;
  RareSpectra schedule_;
  Buffer spectra_;
  Buffer shared_blocks_;       ///< Only in a bank.
  Buffer tallies_;             ///< From each group of the first pass.
  Buffer verdicts_;            ///< For each block of a wave.
  std::vector<Buffer> roots_;  ///< For the outer passes, then for each middle one.
};

}  // namespace faltung::convolution::gpu
