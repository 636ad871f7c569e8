// The method tile-fft for a bank. One launch loads each pair of tiles, transforms it and leaves it in scratch
// memory. The next has a group for each pair and kernel, which only multiplies, transforms back and stores.

#include <algorithm>

#include "ops/convolve/gpu/fft_passes.hpp"
#include "ops/convolve/gpu/tile_fft.hpp"

namespace faltung::convolution::gpu {
namespace {

Problem of_images(Problem problem) {
  problem.batch /= problem.bank;
  problem.kernels = problem.bank = 1;
  return problem;
}

ProgramSource bank_program(const Problem& problem, const TileCut& tiling, const Device& device) {
  ProgramSource program =
      with_court(with_element_types(tiling.fft.program("convolve/bank", device.limits), problem));
  for (const char* unread : {"INPUT_IS_REAL", "MAY_BE_NON_FINITE"}) program.integers.erase(unread);
  return program;
}

class BankExecutor final : public Executor {
 public:
  BankExecutor(const Problem& problem, const TileCut& tiling, const BandBlocks& blocks,
               const Accelerator& device)
      : kernels_(make_kernels({first_pass_program(of_images(problem), tiling.fft, device.limits),
                               bank_program(problem, tiling, device)},
                              band_programs(problem, blocks, device), device)),
        block_(blocks.block),
        geometry_(problem, tiling.step, device),
        lattice_(problem, tiling.step),
        pairs_per_wave_(
            std::clamp<std::int64_t>(TileCut::band_budget(problem, device) / block_bytes(problem, block_), 1,
                                     problem.batch / problem.bank * count_pairs(geometry_.tiles_per_item()))),
        bands_(problem, blocks, TileCut::band_budget(problem, device),
               pairs_per_wave_ * block_bytes(problem, block_), device),
        roots_(tiling.fft.make_roots(device)),
        tallies_(device.allocate(pairs_per_wave_ * tally_bytes)) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    bands_.set_taps(taps, stream);
    bands_.make_spectra(stream);
  }

  void run(const Operands& operands, Stream stream) override {
    const Frame frame = geometry_.frame(operands);
    Frame images = frame;
    images.input_batch_stride = frame.input_round_stride;
    const std::int64_t pairs =
        operands.batch / operands.stack.count * count_pairs(geometry_.tiles_per_item());
    for (std::int64_t first = 0; first < pairs; first += pairs_per_wave_) {
      const Wave wave(first, std::min(pairs_per_wave_, pairs - first), block_, block_[y_axis]);
      kernels_.front()->launch(
          wave.count,
          {operands.input.address, bands_.scratch(), geometry_.margins(), roots_, tallies_, Address{}, images,
           lattice_, wave, Run{.pads_with_zeros = geometry_.pads_with_zeros() ? 1U : 0U}, geometry_.fill()},
          stream);
      kernels_.back()->launch(wave.count * operands.stack.count,
                              {bands_.scratch(), operands.output.address, operands.others[0].address,
                               operands.others[1].address, roots_, bands_.spectra(), operands.input.address,
                               bands_.taps(), bands_.criteria(), tallies_, bands_.list(), frame, wave},
                              stream);
    }
    bands_(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return geometry_.margins().bytes + bands_.scratch_bytes() + roots_.bytes + tallies_.bytes;
  }

 private:
  std::vector<std::unique_ptr<Kernel>> kernels_;
  Triple block_;
  Geometry geometry_;
  ProbeLattice lattice_;
  std::int64_t pairs_per_wave_;
  Bands bands_;
  Buffer roots_;
  Buffer tallies_;
};

}  // namespace

std::unique_ptr<Executor> build_bank(const Problem& problem, const TileCut& tiling,
                                     const Accelerator& device) {
  return std::make_unique<BankExecutor>(problem, tiling, tiling.band_blocks(problem, device), device);
}

}  // namespace faltung::convolution::gpu
