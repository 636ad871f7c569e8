#pragma once

#include "ops/convolve/gpu/bands.hpp"
#include "ops/convolve/terms.hpp"

namespace faltung::convolution::gpu {

/// Stands in for `Bands` where a problem has its parts as a pair. It computes the listed tiles anew, as four
/// real terms with bands of their own.
class TermBands {
 public:
  TermBands(const Problem& problem, const BandBlocks& blocks, std::int64_t budget, std::int64_t shared_bytes,
            const Accelerator& device);

  void set_taps(const TapStack& taps, Stream stream);

  [[nodiscard]] WaveBuffers for_waves() const {
    return {scratch(), taps_, criteria_.of_kernels(), list_, bands_.front()->grid()};
  }
  [[nodiscard]] const Buffer& scratch() const { return bands_.front()->scratch(); }

  void operator()(const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  const Accelerator& device_;
  std::vector<const Bands*> bands_;  ///< Of each term.
  Terms terms_;
  Criteria criteria_;
  Buffer taps_;
  Buffer list_;
  Buffer empty_list_;
  std::array<std::int32_t, 3> reach_{};  ///< See kernels/convolve/hand_over.cl.
  std::unique_ptr<Kernel> hand_over_;
};

/// These are `choose_band_blocks` and `band_programs` for either kind of bands.
[[nodiscard]] BandBlocks choose_hard_blocks(const Problem& problem, const Device& device,
                                            std::int64_t budget);
[[nodiscard]] std::vector<ProgramSource> hard_programs(const Problem& problem, const BandBlocks& blocks,
                                                       const Device& device);

}  // namespace faltung::convolution::gpu
