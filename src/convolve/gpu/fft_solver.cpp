// Passes over the whole image, for kernels too large for a tile. The first pass loads, pads and transforms
// rows; the middle one transforms columns, multiplies by the kernel's spectrum and transforms back; the last
// transforms rows back, crops and stores. A deep kernel adds passes along z. An image longer than a line that
// fits a group is cut into overlapping blocks, which also keeps the padding small, and the blocks go through
// scratch memory in waves.

#include <algorithm>

#include "convolve/gpu/fft_passes.hpp"
#include "convolve/gpu/repair.hpp"
#include "convolve/gpu/spectral.hpp"
#include "core/arithmetic.hpp"

namespace faltung {
namespace {

/// As in kernels/arith/tile_pair.cl.
struct Wave {
  std::uint32_t first, count, depth, height, width;
};

class FftExecutor final : public Executor {
 public:
  FftExecutor(const Problem& problem, Taps taps, FftPasses passes, const Accelerator& device)
      : passes_(std::move(passes)),
        kernels_(make_kernels(passes_.programs(problem, device.limits), problem, device)),
        geometry_(problem, passes_.step, device),
        repair_(problem, taps, device),
        spectrum_(device.allocate(volume(passes_.block) * 2 * size_of(problem.sum_type))),
        scratch_(device.allocate(passes_.blocks_per_wave * spectrum_.bytes)) {
    roots_.push_back(passes_.outer.make_roots(device));
    for (const MiddlePass& pass : passes_.middle) roots_.push_back(pass.fft.make_roots(device));

    const TapImages images(problem, taps, problem.kernel, problem.kernel, volume(passes_.block), device);
    gain_ = images.gain;
    transform(images.geometry, images.operands, wave_of(0, 1), {.holds_taps = 1}, {});
    device.synchronize({});
  }

  void run(const Operands& operands, Stream stream) override {
    const Run run{.stamp = repair_.next_stamp(), .pads_with_zeros = geometry_.pads_with_zeros() ? 1U : 0U};
    const std::int64_t blocks = checked_group_count(operands.batch * count_pairs(geometry_.tiles_per_item()));
    for (std::int64_t first = 0; first < blocks; first += passes_.blocks_per_wave) {
      const Wave wave = wave_of(first, std::min(passes_.blocks_per_wave, blocks - first));
      transform(geometry_, operands, wave, run, stream);
      kernels_.back()->launch(
          outer_groups(wave, passes_.step),
          {scratch_, operands.output.address, roots_.front(), geometry_.frame(operands), wave, gain_},
          stream);
    }
    repair_(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes =
        geometry_.margins().bytes + repair_.scratch_bytes() + spectrum_.bytes + scratch_.bytes;
    for (const Buffer& roots : roots_) bytes += roots.bytes;
    return bytes;
  }

 private:
  [[nodiscard]] Wave wave_of(std::int64_t first, std::int64_t count) const {
    const auto narrow = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
    const auto [depth, height, width] = passes_.block;
    return {narrow(first), narrow(count), narrow(depth), narrow(height), narrow(width)};
  }

  [[nodiscard]] std::int64_t outer_groups(const Wave& wave, const Triple& extents) const {
    return wave.count * extents[z_axis] * ceil_div(extents[y_axis], power_of_two(passes_.outer.y_bits));
  }

  /// Every pass but the last.
  void transform(const Geometry& geometry, const Operands& operands, const Wave& wave, Run run,
                 Stream stream) {
    const Frame frame = geometry.frame(operands);
    kernels_.front()->launch(outer_groups(wave, passes_.block),
                             {operands.input.address, scratch_, geometry.margins(), roots_.front(),
                              repair_.alarm(), frame, wave, run, geometry.fill()},
                             stream);
    for (std::size_t index = 0; index < passes_.middle.size(); ++index) {
      const std::int64_t groups = wave.count * volume(passes_.block) / passes_.middle[index].fft.points();
      kernels_[index + 1]->launch(groups, {scratch_, spectrum_, roots_[index + 1], frame, wave, run}, stream);
    }
  }

  FftPasses passes_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
  Geometry geometry_;
  Repair repair_;
  Buffer spectrum_;
  Buffer scratch_;
  std::vector<Buffer> roots_;  ///< For the outer passes, then for each middle one.
  RealBytes gain_;
};

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (!fft_recipes(problem, device).empty()) return std::nullopt;
  return "the kernel is longer than the longest transform that fits the device's shared memory; use tile-fft";
}

std::unique_ptr<Executor> build(const Problem& problem, Taps taps, const Parameters& parameters,
                                const Device& device) {
  return std::make_unique<FftExecutor>(problem, taps, FftPasses(problem, parameters, device),
                                       as_accelerator(device));
}

}  // namespace

const Solver fft_solver{"fft", objection, fft_recipes, build};

}  // namespace faltung
