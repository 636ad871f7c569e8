#include "ops/convolve/gpu/bands.hpp"

#include <algorithm>
#include <cmath>

namespace faltung::convolution::gpu {
namespace {

/// Of the kernel's sum. A smaller weight would lift the noise floor past the manual's bound on interpolated
/// pixels.
constexpr double least_share_of_weight = 0.05;

/// The `PartFloor` of kernels/convolve/bands/state.cl for each part, as three numbers.
std::vector<double> floors_of_parts(const Problem& problem, const TapImages& images, int exponent) {
  std::vector<double> floors;
  const auto size = static_cast<std::size_t>(std::ssize(images.parts) / images.operands.batch);
  for (std::size_t first = 0; first < images.parts.size(); first += size) {
    const NoiseFloor part(problem, Taps(images.parts).subspan(first, size));
    const double norm = std::ldexp(part.norm, part.exponent - exponent);
    floors.insert(floors.end(), {part.per_peak * norm, part.per_rms * norm, part.spread});
  }
  return floors;
}

/// The errors of lower bands add a little to that of a window's brightest.
int bins_in_band(const Problem& problem, double trusted) {
  constexpr double with_lower_bands = 1.1;
  const int exponents = -std::ilogb(with_lower_bands * trusted / (problem.interpolate ? most_trust : 1)) - 1;
  return std::max(exponents / (problem.sum_type == ElementType::float64 ? 4 : 1), 1);
}

/// The weight below which its own error could take half of a pixel's tolerance. Taps of both signs can make a
/// quotient much larger than any sample.
double least_weight(double tap_sum, double norm, double trusted) {
  const bool has_one_sign = std::abs(tap_sum) > 0.999 * norm;
  return std::max(least_share_of_weight * std::abs(tap_sum),
                  has_one_sign ? 2 * trusted * norm : std::sqrt(2 * trusted * norm * std::abs(tap_sum)));
}

}  // namespace

std::vector<ProgramSource> band_programs(const Problem& problem, const BandBlocks& blocks,
                                         const Device& device) {
  return {blocks.program(problem, device), resum_program(problem)};
}

Bands::Bands(const Problem& problem, Taps taps, const BandBlocks& blocks, std::int64_t budget,
             std::int64_t shared_bytes, const Accelerator& device)
    : problem_(problem),
      floor_(problem, taps),
      probes_(problem, taps),
      partition_(blocks.cut),
      geometry_(problem, blocks.cut.step, device),
      grid_(problem, blocks.cut.step),
      groups_(blocks.groups(problem, device, budget)),
      kernel_(device.make_kernel(blocks.program(problem, device))),
      list_(make_worklist(problem.batch * count_pairs(geometry_.tiles_per_item()), device)),
      taps_(device.make_buffer(real_bytes(taps, problem.sum_type))),
      spectra_(device.allocate(blocks.spectra_bytes())),
      scratch_(device.allocate(std::max(groups_ * blocks.scratch(problem).pitch, shared_bytes))),
      resum_(problem, taps, device) {
  roots_[x_axis] = blocks.outer.make_roots(device);
  if (blocks.has_y_pass()) roots_[y_axis] = blocks.strip(y_axis).make_roots(device);
  if (blocks.has_z_pass()) roots_[z_axis] = blocks.strip(z_axis).make_roots(device);

  const bool transforms_y = blocks.outer.along_y || blocks.has_y_pass();
  const KernelCut& cut = blocks.cut;
  const Triple extents{cut.part[z_axis], (transforms_y ? cut.part : cut.step)[y_axis],
                       (blocks.outer.along_x ? cut.part : cut.step)[x_axis]};
  const TapImages images(problem, taps, cut.part, extents, blocks.points(), device);
  const std::vector<double> floors = floors_of_parts(problem, images, floor_.exponent);
  floors_ = device.make_buffer(real_bytes(floors, problem.sum_type));

  double unit_floor = 0;
  for (std::size_t first = 0; first < floors.size(); first += 3)
    unit_floor += floors[first] + floors[first + 1];
  const double trusted = floor_.norm == 0 ? 0.5 : floor_.least_trusted(unit_floor / floor_.norm);
  const double tap_sum = std::ldexp(sum_of(taps), -floor_.exponent);
  tap_sum_ = real_bytes(tap_sum, problem.sum_type);
  layout_ = {.scratch = blocks.scratch(problem),
             .pairs = 0,
             .band_bins = floor_.norm == 0 ? 1 << 10 : bins_in_band(problem, trusted),
             .square_unit = static_cast<float>(volume(blocks.block) * volume(cut.counts)) * 0x1p-31F,
             .trusted = static_cast<float>(trusted)};
  least_weight_ = least_weight(tap_sum, floor_.norm, trusted);
  criteria_ = criteria(cut.step);
  launch(images.geometry, images.operands, {}, {.holds_taps = 1}, {});
  device.synchronize({});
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
                   floors_,
                   taps_,
                   scratch_,
                   list_,
                   resum_.list(),
                   geometry.frame(operands),
                   *criteria_,
                   partition,
                   resum_.grid(),
                   layout_,
                   run,
                   geometry.fill(),
                   tap_sum_},
                  stream);
}

void Bands::operator()(const Operands& operands, Stream stream) {
  launch(geometry_, operands, partition_, {.pads_with_zeros = geometry_.pads_with_zeros() ? 1U : 0U}, stream);
  resum_(operands, taps_, stream);
}

std::int64_t Bands::scratch_bytes() const {
  std::int64_t bytes = geometry_.margins().bytes + resum_.scratch_bytes();
  for (const Buffer* buffer : {&list_, &taps_, &spectra_, &scratch_, &floors_}) bytes += buffer->bytes;
  for (const Buffer& roots : roots_) bytes += roots.bytes;
  return bytes;
}

}  // namespace faltung::convolution::gpu
