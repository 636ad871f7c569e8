// Passes over the whole image, for kernels too large for a tile. The first pass loads, pads and transforms
// rows; the middle one transforms columns, multiplies by the kernel's spectrum and transforms back; the last
// transforms rows back, crops and stores. A deep kernel adds passes along z. An image longer than a line that
// fits a group is cut into overlapping blocks, which also keeps the padding small, and the blocks go through
// scratch memory in waves.

#include <algorithm>

#include "ops/convolve/gpu/fft_retry.hpp"
#include "ops/convolve/gpu/term_bands.hpp"
#include "ops/convolve/gpu/waves.hpp"

namespace faltung::convolution::gpu {
namespace {

/// Hard tiles come after the waves, and use the same scratch memory.
std::int64_t band_budget(const Problem& problem, const FftPasses& passes, const Device& device) {
  return std::max(fft_scratch_budget(paired(problem), device) - block_bytes(problem, passes.block),
                  passes.blocks_per_wave * block_bytes(problem, passes.block));
}

template <class AnyBands>
class FftExecutor final : public Executor {
 public:
  FftExecutor(const Problem& problem, const FftPasses& passes, const BandBlocks& blocks,
              const Accelerator& device)
      : waves_(problem, passes, hard_programs(problem, blocks, device), device),
        bands_(problem, blocks, band_budget(problem, passes, device), waves_.wave_bytes(), device) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    bands_.set_taps(taps, stream);
    waves_.set_taps(bands_.for_waves(), stream);
  }

  void run(const Operands& operands, Stream stream) override {
    waves_.run(operands, bands_.for_waves(), {}, stream);
    bands_(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return waves_.scratch_bytes() + bands_.scratch_bytes();
  }

 private:
  Waves waves_;
  AnyBands bands_;
};

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (!fft_recipes(problem, device).empty()) return std::nullopt;
  if (problem.kernels > 1)
    return "the kernels are too long for its transforms, or their spectra too large for the device";
  return "the kernel is longer than the longest transform that fits the device's shared memory; use tile-fft";
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  const FftPasses passes(paired(problem), parameters, device);
  const BandBlocks blocks = choose_hard_blocks(problem, device, band_budget(problem, passes, device));
  if (is_worth_retrying(problem, passes, blocks, device)) {
    if (std::unique_ptr<Executor> executor = build_with_retry(problem, passes, as_accelerator(device)))
      return executor;
  }
  if (is_pair(problem))
    return std::make_unique<FftExecutor<TermBands>>(problem, passes, blocks, as_accelerator(device));
  return std::make_unique<FftExecutor<Bands>>(problem, passes, blocks, as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"fft">() {
  return {objection, fft_recipes, build};
}

}  // namespace faltung::convolution::gpu
