// Overlap-save in one launch. A group holds a pair of real tiles in its registers from the load, through the
// transform, the product and the inverse, to the store, so memory sees the image once each way. A tile of T
// points yields T - K + 1 outputs along each axis, which makes this the method for kernels well below the
// tile's size.

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/tile_fft.hpp"
#include "plan/cost_model.hpp"

namespace faltung::convolution::gpu {
namespace {

/// The rounding of a sum over more parts could break the error bound.
constexpr std::int64_t most_parts = 4096;

/// For each thread, in kernels/convolve/parts/pair_gaps.cl.
constexpr std::int64_t gap_bytes = 8;

/// The most scratch memory for hard tiles, in images of the sum type.
constexpr double band_scratch_images = 1;

/// What the executors share. Hard tiles have `problem` as it came, and the method's own have it paired.
class TileExecutor : public Executor {
 public:
  TileExecutor(const Problem& problem, const TileCut& tiling, const BandBlocks& blocks,
               const Accelerator& device)
      : kernel_(std::move(make_kernels({tiling.program(paired(problem), device)},
                                       band_programs(problem, blocks, device), device)
                              .front())),
        geometry_(paired(problem), tiling.step, device),
        lattice_(paired(problem), tiling.step),
        bands_(problem, blocks, TileCut::band_budget(problem, device), 0, device),
        roots_(tiling.fft.make_roots(device)) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return geometry_.margins().bytes + bands_.scratch_bytes() + roots_.bytes;
  }

 protected:
  [[nodiscard]] Run run_on_image() const {
    return {.pads_with_zeros = geometry_.pads_with_zeros() ? 1U : 0U};
  }

  void launch_whole(const Geometry& geometry, const Operands& operands, std::int64_t pairs,
                    const Buffer& spectra, Run run, Stream stream) {
    kernel_->launch(
        pairs,
        {operands.input.address, operands.output.address, operands.others[0].address,
         operands.others[1].address, geometry.margins(), roots_, spectra, bands_.taps(), bands_.criteria(),
         bands_.list(), geometry.frame(operands), lattice_, bands_.grid(), run, geometry.fill()},
        stream);
  }

  std::unique_ptr<Kernel> kernel_;
  Geometry geometry_;
  ProbeLattice lattice_;
  Bands bands_;
  Buffer roots_;
};

class WholeKernelExecutor final : public TileExecutor {
 public:
  using TileExecutor::TileExecutor;

  void set_taps(const TapStack& taps, Stream stream) override {
    bands_.set_taps(taps, stream);
    const TapImages& images = bands_.leave_spectra_to_method();
    launch_whole(images.geometry, images.operands, images.operands.batch, bands_.spectra(), images.run,
                 stream);
  }

  void run(const Operands& operands, Stream stream) override {
    launch_whole(geometry_, operands, operands.batch * count_pairs(geometry_.tiles_per_item()),
                 bands_.spectra(), run_on_image(), stream);
    bands_(operands, stream);
  }
};

std::int64_t spectra_bytes(const Problem& problem, const TileCut& tiling) {
  return volume(tiling.counts) * tiling.fft.points() * 2 * size_of(problem.sum_type);
}

TapImages tap_images(const Problem& problem, const TileCut& tiling, const Accelerator& device) {
  const Triple extents{1, (tiling.fft.along_y ? tiling.part : tiling.step)[y_axis],
                       (tiling.fft.along_x ? tiling.part : tiling.step)[x_axis]};
  return {problem, tiling.part, extents, power_of_two(tiling.fft.levels()), device};
}

class ComplexExecutor final : public TileExecutor {
 public:
  ComplexExecutor(const Problem& problem, const TileCut& tiling, const BandBlocks& blocks,
                  const Accelerator& device)
      : TileExecutor(problem, tiling, blocks, device),
        images_(tap_images(paired(problem), tiling, device)),
        spectrum_(device.allocate(spectra_bytes(problem, tiling))) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    bands_.set_taps(taps, stream);
    images_.fill(bands_.taps(), bands_.criteria(), stream);
    launch_whole(images_.geometry, images_.operands, 1, spectrum_, images_.run, stream);
  }

  void run(const Operands& operands, Stream stream) override {
    const Operands pairs = paired(operands, Parts::as_planes);
    launch_whole(geometry_, pairs, pairs.batch * geometry_.tiles_per_item(), spectrum_, run_on_image(),
                 stream);
    bands_(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return TileExecutor::scratch_bytes() + images_.scratch_bytes() + spectrum_.bytes;
  }

 private:
  TapImages images_;
  Buffer spectrum_;
};

class PartsExecutor final : public TileExecutor {
 public:
  PartsExecutor(const Problem& problem, const TileCut& tiling, const BandBlocks& blocks,
                const Accelerator& device)
      : TileExecutor(problem, tiling, blocks, device),
        partition_(tiling),
        images_(tap_images(problem, tiling, device)),
        spectra_(device.allocate(problem.kernels * spectra_bytes(problem, tiling))) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    bands_.set_taps(taps, stream);
    images_.fill(bands_.taps(), bands_.criteria(), stream);
    launch(images_.geometry, images_.operands, {}, images_.run, stream);
  }

  void run(const Operands& operands, Stream stream) override {
    launch(geometry_, operands, partition_, run_on_image(), stream);
    bands_(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return TileExecutor::scratch_bytes() + images_.scratch_bytes() + spectra_.bytes;
  }

 private:
  void launch(const Geometry& geometry, const Operands& operands, const Partition& partition, Run run,
              Stream stream) {
    kernel_->launch(
        operands.batch * count_pairs(geometry.tiles_per_item()),
        {operands.input.address, operands.output.address, operands.others[0].address,
         operands.others[1].address, geometry.margins(), roots_, spectra_, bands_.taps(), bands_.criteria(),
         bands_.list(), geometry.frame(operands), lattice_, bands_.grid(), partition, run, geometry.fill()},
        stream);
  }

  Partition partition_;
  TapImages images_;
  Buffer spectra_;
};

double estimate(const Problem& problem, const TileCut& tiling, const Device& device) {
  const auto pairs = static_cast<double>(problem.batch * count_pairs(problem, tiling.step));
  const double points = pairs * static_cast<double>(tiling.fft.points());
  const auto parts = static_cast<double>(volume(tiling.counts));
  const auto outputs =
      static_cast<double>((problem.parts == Parts::as_pair ? 2 : 1) * problem.batch * volume(problem.output));
  const auto input_size = static_cast<double>(size_of(problem.input_type));
  const auto output_size = static_cast<double>(size_of(problem.output_type));
  // Rows narrower than a cache line waste the rest of it.
  const double narrowness = std::max(1.0, 32.0 / static_cast<double>(power_of_two(tiling.fft.x_bits)));
  const auto spectrum_bytes = static_cast<double>(spectra_bytes(problem, tiling));
  const auto kernels = static_cast<double>(problem.kernels);
  const auto bank = static_cast<double>(problem.bank);
  // Taps from the device mostly change with each run.
  const double of_taps = problem.taps_on_device ? kernels / pairs : 0;
  const double transforms = 1 + parts * (of_taps + (shares_transforms(problem, tiling) ? 1 / bank : 1));
  const ProgramSource program = tiling.program(problem, device);
  const double seconds = estimate_seconds(
      {.groups = pairs * (pads_with_zeros(problem) ? 3 : 1),
       .memory_bytes = outputs * (input_size / bank + output_size) + (kernels - 1) * spectrum_bytes,
       .cache_bytes = 2 * points * parts * input_size + outputs * output_size +
                      (kernels * spectrum_bytes > 32768 ? pairs * spectrum_bytes : 0),
       .local_words = points * (transforms * (tiling.fft.local_words() + 3 * narrowness) + 2 * parts),
       .real_operations = points * (transforms * tiling.fft.operations() + 6 * parts),
       .other_instructions = points * transforms * (8 + tiling.fft.local_words())},
      program, device);
  // Fitted to an H100. Groups that share a unit are at different places in a program that outgrows its
  // instruction cache, and tiles at an edge take other paths through it, most of all by the table of margins.
  constexpr double fixed_seconds = 9e-6;
  const double crowding = std::log2(static_cast<double>(program.resident_groups));
  const double at_edge = share_at_edge(problem, tiling.step) * (pads_with_zeros(problem) ? 0.23 : 0.97);
  return fixed_seconds + seconds * (1 + 0.18 * crowding) * (1 + at_edge * (1 + 0.26 * crowding));
}

/// Prunes the search. An axis without taps is only as long as it takes to fill a group or a cache line.
bool is_sensible(const Problem& problem, const TileCut& tiling, const Limits& limits) {
  constexpr int sector_bits = 3;        // Floats in 32 bytes, the least that a load fetches.
  constexpr int cache_line_bits = 5;    // Floats in 128 bytes.
  constexpr int shortest_row_bits = 7;  // Rows are stacked only up to a middling tile, and only if this long.
  constexpr int stacked_rows_bits = 11;
  const floating::GroupFft& fft = tiling.fft;
  if (fft.along_y && (fft.y_bits < sector_bits || fft.x_bits < sector_bits + (fft.along_x ? 1 : 0)))
    return false;
  if (fft.along_y && !fft.along_x && fft.x_bits > cache_line_bits) return false;
  const bool may_stack_rows = fft.y_bits + fft.x_bits <= stacked_rows_bits &&
                              fft.x_bits >= shortest_row_bits && problem.output[y_axis] > 1;
  if (!fft.along_y && fft.y_bits > 0 && !may_stack_rows) return false;
  // Parts hold their sum beside each tile, and so twice the registers.
  const std::int64_t registers = power_of_two(fft.register_bits) * size_of(problem.sum_type) / 2;
  return volume(tiling.counts) == 1 || (volume(tiling.counts) <= most_parts && registers <= 64 &&
                                        registers * fft.threads() <= limits.unit_registers / 4);
}

/// A complex kernel that has to be cut stays two real planes.
Problem as_tiles_see(const Problem& problem, const Parameters& parameters) {
  return TileCut(paired(problem), parameters).is_whole() ? paired(problem) : problem;
}

std::vector<Recipe> recipes(const Problem& given, const Device& device) {
  std::vector<Recipe> found;
  for (int bits = 10; bits <= (device.info.is_gpu ? 14 : 12); bits += device.info.is_gpu ? 1 : 2) {
    for (int y_bits = 0; y_bits <= bits - 3; ++y_bits) {
      for (int register_bits = 4; register_bits <= (device.info.is_gpu ? 5 : 4); ++register_bits) {
        const Parameters parameters{{"height", power_of_two(y_bits)},
                                    {"width", power_of_two(bits - y_bits)},
                                    {"values", power_of_two(register_bits)}};
        const Problem problem = as_tiles_see(given, parameters);
        const TileCut tiling(problem, parameters);
        // A CPU compiles slowly, so it gets few shapes.
        if (!device.info.is_gpu && tiling.fft.along_x && tiling.fft.along_y && 2 * y_bits != bits) continue;
        if (tiling.fft.threads() < device.limits.lanes || !tiling.fft.fits(device.limits) ||
            !is_sensible(problem, tiling, device.limits) ||
            !has_room_for_spectra(problem, spectra_bytes(problem, tiling), device))
          continue;
        found.push_back({parameters, estimate(problem, tiling, device)});
      }
    }
  }
  return found;
}

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (!recipes(problem, device).empty()) return std::nullopt;
  if (problem.kernels > 1) return "the spectra of the kernels are too large for the device";
  return fmt::format("the kernel is more than {} tiles large", most_parts);
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  const Accelerator& accelerator = as_accelerator(device);
  Problem seen = as_tiles_see(problem, parameters);
  const TileCut tiling(seen, parameters);
  if (shares_transforms(problem, tiling)) return build_bank(problem, tiling, accelerator);
  const BandBlocks blocks = tiling.band_blocks(problem, device);
  if (seen.parts == Parts::as_pair)
    return std::make_unique<ComplexExecutor>(problem, tiling, blocks, accelerator);
  if (tiling.is_whole()) return std::make_unique<WholeKernelExecutor>(problem, tiling, blocks, accelerator);
  seen.parts = Parts::real;
  return std::make_unique<PartsExecutor>(seen, tiling, blocks, accelerator);
}

}  // namespace

TileCut::TileCut(const Problem& problem, const Parameters& parameters)
    : KernelCut(problem.kernel, {1, parameters.at("height"), parameters.at("width")}),
      fft{.real_type = problem.sum_type,
          .y_bits = ceil_log2(parameters.at("height")),
          .x_bits = ceil_log2(parameters.at("width")),
          .along_y = problem.kernel[y_axis] > 1,
          .along_x = problem.kernel[x_axis] > 1,
          .register_bits = ceil_log2(parameters.at("values"))} {}

ProgramSource TileCut::program(const Problem& problem, const Device& device) const {
  ProgramSource source =
      with_element_types(fft.program(is_whole() ? "convolve/tile_fft" : "convolve/tile_fft_parts",
                                     device.limits, is_whole() ? 1 : 2),
                         problem);
  if (is_whole()) source.shared_bytes += source.threads * gap_bytes;
  return with_court(source);
}

BandBlocks TileCut::band_blocks(const Problem& problem, const Device& device) const {
  if (!is_whole()) return choose_band_blocks(problem, device, band_budget(problem, device));
  return {problem, {1, power_of_two(fft.y_bits), power_of_two(fft.x_bits)}, fft};
}

std::int64_t TileCut::band_budget(const Problem& problem, const Device& device) {
  return scratch_budget(problem, band_scratch_images, device);
}

template <>
Solver solver<"tile-fft">() {
  return {objection, recipes, build};
}

}  // namespace faltung::convolution::gpu
