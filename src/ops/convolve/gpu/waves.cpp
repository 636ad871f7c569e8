#include "ops/convolve/gpu/waves.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/terms.hpp"

namespace faltung::convolution::gpu {
namespace {

/// Room for a `Verdict` of kernels/convolve/checks/verdict.cl.
constexpr std::int64_t verdict_bytes = 32;

TapImages tap_images(const Problem& problem, const FftPasses& passes, const Accelerator& device) {
  const std::int64_t row_step = passes.row_step;
  const Triple taps =
      row_step > 0 ? Triple{1, ceil_div(problem.kernel[x_axis], row_step), row_step} : problem.kernel;
  TapImages images(problem, taps, taps, volume(passes.block), device, row_step);
  if (passes.outer.is_twisted && row_step == 0) {
    const Triple half{taps[z_axis], taps[y_axis], passes.block[x_axis]};
    const Triple row{taps[z_axis], taps[y_axis], 2 * passes.block[x_axis]};
    const ElementType real = problem.sum_type;
    images.geometry =
        Geometry({.input = taps, .output = row, .input_type = real, .output_type = real, .sum_type = real},
                 half, device);
  }
  return images;
}

}  // namespace

Waves::Waves(const Problem& problem, FftPasses passes, const std::vector<ProgramSource>& others,
             const Accelerator& device)
    : passes_(std::move(passes)),
      parts_(problem.parts),
      channels_(problem.kernels == 1 ? problem.channels : 1),
      pairs_per_item_(passes_.count_blocks(paired(problem))),
      wave_bytes_(passes_.blocks_per_wave * block_bytes(problem, passes_.block)),
      // A gated pass mostly has nothing to do, which few groups find out sooner.
      most_groups_(passes_.attempt == Attempt::second && device.info.is_gpu ? 4 * device.info.compute_units
                                                                            : power_of_two(31)),
      kernels_(make_kernels(passes_.programs(paired(problem), device.limits), others, device)),
      geometry_(paired(problem), passes_.step, device),
      lattice_(is_pair(problem) ? problem_of(terms.front(), problem) : paired(problem), passes_.step),
      images_(tap_images(paired(problem), passes_, device)),
      schedule_(device),
      spectra_(device.allocate(paired(problem).kernels * block_bytes(problem, passes_.block))),
      shared_blocks_(paired(problem).bank > 1
                         ? device.allocate(passes_.places_per_wave * block_bytes(problem, passes_.block))
                         : Buffer()),
      tallies_(
          device.allocate(outer_groups(wave_of(0, passes_.blocks_per_wave), passes_.block) * tally_bytes)),
      verdicts_(device.allocate(passes_.blocks_per_wave * verdict_bytes)) {
  roots_.push_back(passes_.outer.make_roots(device));
  for (const MiddlePass& pass : passes_.middle) roots_.push_back(pass.fft.make_roots(device));
}

Wave Waves::wave_of(std::int64_t first, std::int64_t count) const {
  return {first, std::min(passes_.blocks_per_wave, count), passes_.block, passes_.outer.rows()};
}

std::int64_t Waves::outer_groups(const Wave& wave, const Triple& extents) const {
  return wave.count * extents[z_axis] * ceil_div(extents[y_axis], passes_.outer.rows());
}

std::int64_t Waves::deal_out(Wave& wave, std::int64_t groups) const {
  wave.groups = checked_group_count(groups);
  return std::min(groups, most_groups_);
}

void Waves::transform(const Job& job, const Buffer& blocks, Wave wave) {
  const auto& [geometry, operands, buffers, gate, run, stream] = job;
  kernels_.front()->launch(deal_out(wave, outer_groups(wave, passes_.block)),
                           {operands.input.address, blocks, geometry.margins(), roots_.front(), tallies_,
                            gate, geometry.frame(operands), lattice_, wave, run, geometry.fill()},
                           stream);
  for (std::size_t index = 0; !passes_.middle[index].inverse; ++index)
    launch_middle(job, index, blocks, wave);
}

void Waves::launch_middle(const Job& job, std::size_t index, const Buffer& blocks, Wave wave) {
  const auto& [geometry, operands, buffers, gate, run, stream] = job;
  kernels_[index + 1]->launch(
      deal_out(wave, wave.count * volume(passes_.block) / passes_.middle[index].fft.points()),
      {shared_blocks_, blocks, spectra_, roots_[index + 1], buffers.criteria, tallies_, verdicts_,
       buffers.list, gate, geometry.frame(operands), buffers.grid, wave, run},
      stream);
}

void Waves::finish(const Job& job, Wave wave) {
  const auto& [geometry, operands, buffers, gate, run, stream] = job;
  for (std::size_t index = passes_.middle.size() / 2; index < passes_.middle.size(); ++index)
    launch_middle(job, index, buffers.scratch, wave);
  kernels_.back()->launch(
      deal_out(wave, outer_groups(wave, passes_.kept)),
      {buffers.scratch, operands.output.address, operands.others[0].address, operands.others[1].address,
       roots_.front(), operands.input.address, buffers.taps, buffers.criteria, verdicts_, buffers.list, gate,
       geometry.frame(operands), buffers.grid, wave},
      stream);
}

void Waves::set_taps(const WaveBuffers& buffers, Stream stream) {
  images_.fill(buffers.taps, buffers.criteria, stream);
  if (passes_.attempt == Attempt::second && !schedule_.outdate(stream)) return;
  make_spectra(buffers, {}, images_.run, stream);
  schedule_.note_made();
}

void Waves::make_spectra(const WaveBuffers& buffers, const Address& gate, Run run, Stream stream) {
  const std::int64_t kernels = images_.operands.batch;
  const Job job{images_.geometry, images_.operands, buffers, gate, run, stream};
  for (std::int64_t first = 0; first < kernels; first += passes_.blocks_per_wave) {
    const Wave wave = wave_of(first, kernels - first);
    transform(job, buffers.scratch, wave);
    launch_middle(job, passes_.middle.size() / 2, buffers.scratch, wave);
  }
}

void Waves::run(const Operands& operands, const WaveBuffers& buffers, const Address& gate, Stream stream) {
  if (const auto run = schedule_.run_before_use(images_.run, stream))
    make_spectra(buffers, gate, *run, stream);
  Operands pairs = paired(operands, parts_);
  if (channels_ > 1 && pairs.batch % channels_ == 0) pairs.stack = {.count = channels_, .step = 0};
  const std::int64_t blocks = checked_group_count(pairs.batch * pairs_per_item_);
  const Run run{.pads_with_zeros = geometry_.pads_with_zeros() ? 1U : 0U};
  const Job job{geometry_, pairs, buffers, gate, run, stream};
  if (shared_blocks_.bytes == 0) {
    for (std::int64_t first = 0; first < blocks; first += passes_.blocks_per_wave) {
      transform(job, buffers.scratch, wave_of(first, blocks - first));
      finish(job, wave_of(first, blocks - first));
    }
    return;
  }
  const Operands images{pairs.input, pairs.output};
  const std::int64_t kernels = pairs.stack.count;
  for (std::int64_t place = 0; place < blocks / kernels; place += passes_.places_per_wave) {
    const std::int64_t places = std::min(passes_.places_per_wave, blocks / kernels - place);
    transform({geometry_, images, buffers, gate, run, stream}, shared_blocks_, wave_of(place, places));
    const std::int64_t end = (place + places) * kernels;
    for (std::int64_t first = place * kernels; first < end; first += passes_.blocks_per_wave)
      finish(job, wave_of(first, end - first));
  }
}

std::int64_t Waves::scratch_bytes() const {
  std::int64_t bytes = geometry_.margins().bytes + spectra_.bytes + shared_blocks_.bytes +
                       images_.scratch_bytes() + tallies_.bytes + verdicts_.bytes;
  for (const Buffer& roots : roots_) bytes += roots.bytes;
  return bytes;
}

}  // namespace faltung::convolution::gpu
