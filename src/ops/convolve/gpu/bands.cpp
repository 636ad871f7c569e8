#include "ops/convolve/gpu/bands.hpp"

#include <algorithm>

namespace faltung::convolution::gpu {
namespace {

/// A tap repeats along an axis that is not transformed.
Triple tap_image_extents(const BandBlocks& blocks) {
  const KernelCut& cut = blocks.cut;
  return {cut.part[z_axis], (blocks.outer.along_y || blocks.has_y_pass() ? cut.part : cut.step)[y_axis],
          (blocks.outer.along_x ? cut.part : cut.step)[x_axis]};
}

}  // namespace

std::vector<ProgramSource> band_programs(const Problem& problem, const BandBlocks& blocks,
                                         const Device& device) {
  std::vector<ProgramSource> programs = Criteria::programs(problem);
  programs.push_back(CutTaps::program(problem));
  if (problem.is_judged)
    programs.insert(programs.end(), {blocks.program(problem, device), resum_program(problem)});
  if (!problem.taps_on_device) programs.push_back(Post::program(device.limits));
  return programs;
}

Bands::Bands(const Problem& problem, const BandBlocks& blocks, std::int64_t budget, std::int64_t shared_bytes,
             const Accelerator& device)
    : lattice_(problem, blocks.cut.step),
      partition_(blocks.cut),
      geometry_(problem, blocks.cut.step, device),
      grid_(problem, blocks.cut.step),
      groups_(blocks.groups(problem, device, budget)),
      layout_{.scratch = blocks.scratch(problem),
              .pairs = 0,
              .square_unit = static_cast<float>(volume(blocks.block) * volume(blocks.cut.counts)) * 0x1p-31F},
      criteria_(problem, blocks.cut.part, device),
      images_(problem, blocks.cut.part, tap_image_extents(blocks), blocks.points(), device),
      schedule_(device),
      list_(make_worklist(problem.batch * count_pairs(geometry_.tiles_per_item()), device)),
      spectra_(device.allocate(problem.kernels * blocks.spectra_bytes())),
      scratch_(
          device.allocate(std::max(problem.is_judged ? groups_ * layout_.scratch.pitch : 0, shared_bytes))) {
  if (!problem.is_judged) return;
  kernel_ = device.make_kernel(blocks.program(problem, device));
  resum_.emplace(problem, device);
  roots_[x_axis] = blocks.outer.make_roots(device);
  if (blocks.has_y_pass()) roots_[y_axis] = blocks.strip(y_axis).make_roots(device);
  if (blocks.has_z_pass()) roots_[z_axis] = blocks.strip(z_axis).make_roots(device);
}

void Bands::set_taps(const TapStack& taps, Stream stream) {
  taps_ = taps.on_device(stream);
  criteria_.derive(taps_, stream);
  images_.fill(taps_, criteria(), stream);
  if (kernel_ && schedule_.outdate(stream)) make_spectra(stream);
}

void Bands::make_spectra(Stream stream) {
  launch(images_.geometry, images_.operands, {}, images_.run, stream);
  schedule_.note_made();
}

const TapImages& Bands::leave_spectra_to_method() {
  schedule_.note_made();
  return images_;
}

void Bands::launch(const Geometry& geometry, const Operands& operands, const Partition& partition, Run run,
                   Stream stream) {
  layout_.pairs = checked_group_count(operands.batch * count_pairs(geometry.tiles_per_item()));
  kernel_->launch(std::min<std::int64_t>(groups_, layout_.pairs),
                  {operands.input.address,
                   operands.output.address,
                   operands.others[0].address,
                   operands.others[1].address,
                   geometry.margins(),
                   roots_[x_axis],
                   roots_[y_axis],
                   roots_[z_axis],
                   spectra_,
                   criteria(),
                   criteria_.of_parts(),
                   taps_,
                   scratch_,
                   list_,
                   resum_->list(),
                   geometry.frame(operands),
                   lattice_,
                   partition,
                   resum_->grid(),
                   layout_,
                   run,
                   geometry.fill()},
                  stream);
}

void Bands::operator()(const Operands& operands, Stream stream) {
  if (!kernel_) return;
  if (const auto run = schedule_.run_before_use(images_.run, stream))
    launch(images_.geometry, images_.operands, {}, *run, stream);
  launch(geometry_, operands, partition_, {.pads_with_zeros = geometry_.pads_with_zeros() ? 1U : 0U}, stream);
  (*resum_)(operands, taps_, stream);
}

std::int64_t Bands::scratch_bytes() const {
  std::int64_t bytes = geometry_.margins().bytes + (resum_ ? resum_->scratch_bytes() : 0) +
                       criteria_.scratch_bytes() + images_.scratch_bytes();
  for (const Buffer* buffer : {&list_, &taps_, &spectra_, &scratch_}) bytes += buffer->bytes;
  for (const Buffer& roots : roots_) bytes += roots.bytes;
  return bytes;
}

}  // namespace faltung::convolution::gpu
