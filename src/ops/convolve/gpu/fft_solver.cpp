// Passes over the whole image, for kernels too large for a tile. The first pass loads, pads and transforms
// rows; the middle one transforms columns, multiplies by the kernel's spectrum and transforms back; the last
// transforms rows back, crops and stores. A deep kernel adds passes along z. An image longer than a line that
// fits a group is cut into overlapping blocks, which also keeps the padding small, and the blocks go through
// scratch memory in waves.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/bands.hpp"
#include "ops/convolve/gpu/fft_passes.hpp"

namespace faltung::convolution::gpu {
namespace {

/// Room for a `Verdict` of kernels/convolve/checks/verdict.cl.
constexpr std::int64_t verdict_bytes = 32;

/// Hard tiles come after the waves, and use the same scratch memory.
std::int64_t band_budget(const Problem& problem, const FftPasses& passes, const Device& device) {
  return std::max(fft_scratch_budget(paired(problem), device) - block_bytes(problem, passes.block),
                  passes.blocks_per_wave * block_bytes(problem, passes.block));
}

TapImages tap_images(const Problem& problem, const FftPasses& passes, const Accelerator& device) {
  const std::int64_t row_step = passes.row_step;
  const Triple taps =
      row_step > 0 ? Triple{1, ceil_div(problem.kernel[x_axis], row_step), row_step} : problem.kernel;
  return {problem, taps, taps, volume(passes.block), device, row_step};
}

class FftExecutor final : public Executor {
 public:
  FftExecutor(const Problem& problem, FftPasses passes, const BandBlocks& blocks, const Accelerator& device)
      : passes_(std::move(passes)),
        parts_(problem.parts),
        pairs_per_item_(count_pairs(paired(problem), passes_.step)),
        kernels_(make_kernels(passes_.programs(paired(problem), device.limits),
                              band_programs(problem, blocks, device), device)),
        geometry_(paired(problem), passes_.step, device),
        lattice_(paired(problem), passes_.step),
        images_(tap_images(paired(problem), passes_, device)),
        spectra_(device.allocate(paired(problem).kernels * block_bytes(problem, passes_.block))),
        bands_(problem, blocks, band_budget(problem, passes_, device),
               passes_.blocks_per_wave * block_bytes(problem, passes_.block), device),
        tallies_(
            device.allocate(outer_groups(wave_of(0, passes_.blocks_per_wave), passes_.block) * tally_bytes)),
        verdicts_(device.allocate(passes_.blocks_per_wave * verdict_bytes)) {
    roots_.push_back(passes_.outer.make_roots(device));
    for (const MiddlePass& pass : passes_.middle) roots_.push_back(pass.fft.make_roots(device));
  }

  void set_taps(const TapStack& taps, Stream stream) override {
    bands_.set_taps(taps, stream);
    images_.fill(bands_.taps(), bands_.criteria(), stream);
    const std::int64_t kernels = images_.operands.batch;
    for (std::int64_t first = 0; first < kernels; first += passes_.blocks_per_wave) {
      transform(images_.geometry, images_.operands,
                wave_of(first, std::min(passes_.blocks_per_wave, kernels - first)), {.holds_taps = 1},
                stream);
    }
  }

  void run(const Operands& given, Stream stream) override {
    const Operands operands = paired(given, parts_);
    const Run run{.pads_with_zeros = geometry_.pads_with_zeros() ? 1U : 0U};
    const std::int64_t blocks = checked_group_count(operands.batch * pairs_per_item_);
    for (std::int64_t first = 0; first < blocks; first += passes_.blocks_per_wave) {
      const Wave wave = wave_of(first, std::min(passes_.blocks_per_wave, blocks - first));
      transform(geometry_, operands, wave, run, stream);
      kernels_.back()->launch(
          outer_groups(wave, passes_.kept),
          {bands_.scratch(), operands.output.address, operands.others[0].address, operands.others[1].address,
           roots_.front(), operands.input.address, geometry_.margins(), bands_.taps(), bands_.criteria(),
           verdicts_, bands_.list(), geometry_.frame(operands), bands_.grid(), wave, geometry_.fill()},
          stream);
    }
    bands_(given, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = geometry_.margins().bytes + bands_.scratch_bytes() + spectra_.bytes +
                         images_.scratch_bytes() + tallies_.bytes + verdicts_.bytes;
    for (const Buffer& roots : roots_) bytes += roots.bytes;
    return bytes;
  }

 private:
  [[nodiscard]] Wave wave_of(std::int64_t first, std::int64_t count) const {
    return {first, count, passes_.block, passes_.outer.rows()};
  }

  [[nodiscard]] std::int64_t outer_groups(const Wave& wave, const Triple& extents) const {
    return wave.count * extents[z_axis] * ceil_div(extents[y_axis], passes_.outer.rows());
  }

  /// Every pass but the last.
  void transform(const Geometry& geometry, const Operands& operands, const Wave& wave, Run run,
                 Stream stream) {
    const Frame frame = geometry.frame(operands);
    kernels_.front()->launch(outer_groups(wave, passes_.block),
                             {operands.input.address, bands_.scratch(), geometry.margins(), roots_.front(),
                              tallies_, frame, lattice_, wave, run, geometry.fill()},
                             stream);
    for (std::size_t index = 0; index < passes_.middle.size(); ++index) {
      const std::int64_t groups = wave.count * volume(passes_.block) / passes_.middle[index].fft.points();
      kernels_[index + 1]->launch(groups,
                                  {bands_.scratch(), spectra_, roots_[index + 1], bands_.criteria(), tallies_,
                                   verdicts_, bands_.list(), frame, bands_.grid(), wave, run},
                                  stream);
    }
  }

  FftPasses passes_;
  Parts parts_;
  std::int64_t pairs_per_item_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
  Geometry geometry_;
  ProbeLattice lattice_;
  TapImages images_;
  Buffer spectra_;
  Bands bands_;
  Buffer tallies_;             ///< From each group of the first pass.
  Buffer verdicts_;            ///< For each block of a wave.
  std::vector<Buffer> roots_;  ///< For the outer passes, then for each middle one.
};

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (!fft_recipes(problem, device).empty()) return std::nullopt;
  if (problem.kernels > 1)
    return "the kernels are too long for its transforms, or their spectra too large for the device";
  return "the kernel is longer than the longest transform that fits the device's shared memory; use tile-fft";
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  FftPasses passes(paired(problem), parameters, device);
  const BandBlocks blocks = choose_band_blocks(problem, device, band_budget(problem, passes, device));
  return std::make_unique<FftExecutor>(problem, std::move(passes), blocks, as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"fft">() {
  return {objection, fft_recipes, build};
}

}  // namespace faltung::convolution::gpu
