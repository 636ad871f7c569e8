// Overlap-save in one launch. A group holds a pair of real tiles in its registers from the load, through the
// transform, the product and the inverse, to the store, so memory sees the image once each way. A tile of T
// points yields T - K + 1 outputs along each axis, which makes this the method for kernels well below the
// tile's size.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/tile_fft.hpp"

namespace faltung::convolution::gpu {
namespace {

/// The rounding of a sum over more parts could break the error bound.
constexpr std::int64_t most_parts = 4096;

/// For each thread, in kernels/convolve/parts/pair_gaps.cl.
constexpr std::int64_t gap_bytes = 8;

/// One warp for each scheduler of a unit. See kernels/group/exchange.cl.
constexpr std::int64_t team_threads = 128;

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

TapImages tap_images(const Problem& problem, const TileCut& tiling, const Accelerator& device) {
  const Triple extents{1, (tiling.fft.along_y ? tiling.part : tiling.step)[y_axis],
                       (tiling.fft.along_x ? tiling.part : tiling.step)[x_axis]};
  return {problem, tiling.part, extents, power_of_two(tiling.fft.levels()), device};
}

/// For a pair that is one tile: its two parts, or its two halves. Hard tiles then have spectra of their own.
class SingleTileExecutor final : public TileExecutor {
 public:
  SingleTileExecutor(const Problem& problem, const TileCut& tiling, const BandBlocks& blocks,
                     const Accelerator& device)
      : TileExecutor(problem, tiling, blocks, device),
        parts_(problem.parts),
        images_(tap_images(paired(problem), tiling, device)),
        spectra_(device.allocate(paired(problem).kernels * tiling.spectra_bytes())) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    bands_.set_taps(taps, stream);
    images_.fill(bands_.taps(), bands_.criteria(), stream);
    launch_whole(images_.geometry, images_.operands, images_.operands.batch, spectra_, images_.run, stream);
  }

  void run(const Operands& operands, Stream stream) override {
    const Operands pairs = paired(operands, parts_);
    launch_whole(geometry_, pairs, pairs.batch * geometry_.tiles_per_item(), spectra_, run_on_image(),
                 stream);
    bands_(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return TileExecutor::scratch_bytes() + images_.scratch_bytes() + spectra_.bytes;
  }

 private:
  Parts parts_;
  TapImages images_;
  Buffer spectra_;
};

class PartsExecutor final : public TileExecutor {
 public:
  PartsExecutor(const Problem& problem, const TileCut& tiling, const BandBlocks& blocks,
                const Accelerator& device)
      : TileExecutor(problem, tiling, blocks, device),
        partition_(tiling),
        images_(tap_images(problem, tiling, device)),
        spectra_(device.allocate(problem.kernels * tiling.spectra_bytes())) {}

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
  if (!fft.along_y && fft.y_bits > 0 && (!may_stack_rows || fft.is_twisted)) return false;
  if (fft.is_twisted)
    return problem.parts == Parts::real && tiling.is_whole() && !shares_transforms(problem, tiling);
  // Parts hold their sum beside each tile, and so twice the registers.
  const std::int64_t registers = power_of_two(fft.register_bits) * size_of(problem.sum_type) / 2;
  return volume(tiling.counts) == 1 || (volume(tiling.counts) <= most_parts && registers <= 64 &&
                                        registers * fft.threads() <= limits.unit_registers / 4);
}

/// A complex kernel that has to be cut stays two real planes.
Problem as_tiles_see(const Problem& problem, const Parameters& parameters) {
  return TileCut(paired(problem), parameters).is_whole() ? paired(problem) : problem;
}

void add_recipe(std::vector<Recipe>& found, const Problem& given, const Parameters& parameters,
                const Device& device) {
  const Problem problem = as_tiles_see(given, parameters);
  const TileCut tiling(problem, parameters);
  const floating::GroupFft& fft = tiling.fft;
  // A CPU compiles slowly, so it gets few shapes.
  if (!device.info.is_gpu && fft.along_x && fft.along_y && fft.y_bits != fft.x_bits) return;
  if (fft.threads() >= device.limits.lanes && fft.fits(device.limits) &&
      is_sensible(problem, tiling, device.limits) &&
      has_room_for_spectra(problem, tiling.spectra_bytes(), device))
    found.push_back({parameters, tiling.estimate(problem, device)});
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  std::vector<Recipe> found;
  for (int bits = 10; bits <= (device.info.is_gpu ? 14 : 12); bits += device.info.is_gpu ? 1 : 2) {
    for (int y_bits = 0; y_bits <= bits - 3; ++y_bits) {
      for (int register_bits = 4; register_bits <= (device.info.is_gpu ? 5 : 4); ++register_bits) {
        Parameters parameters{{"height", power_of_two(y_bits)},
                              {"width", power_of_two(bits - y_bits)},
                              {"values", power_of_two(register_bits)}};
        add_recipe(found, problem, parameters, device);
        parameters["halves"] = 1;
        if (volume(problem.kernel) > 1) add_recipe(found, problem, parameters, device);
      }
    }
  }
  return found;
}

/// The samples of a tile. Halves follow one another along the slowest axis that is transformed.
Triple tile_extents(const Problem& problem, const Parameters& parameters) {
  Triple extents{1, parameters.at("height"), parameters.at("width")};
  if (parameters.contains("halves")) extents[problem.kernel[y_axis] > 1 ? y_axis : x_axis] *= 2;
  return extents;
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
  if (seen.parts == Parts::as_pair || tiling.fft.is_twisted)
    return std::make_unique<SingleTileExecutor>(problem, tiling, blocks, accelerator);
  if (tiling.is_whole()) return std::make_unique<WholeKernelExecutor>(problem, tiling, blocks, accelerator);
  seen.parts = Parts::real;
  return std::make_unique<PartsExecutor>(seen, tiling, blocks, accelerator);
}

}  // namespace

TileCut::TileCut(const Problem& problem, const Parameters& parameters)
    : KernelCut(problem.kernel, tile_extents(problem, parameters)),
      fft{.real_type = problem.sum_type,
          .y_bits = ceil_log2(parameters.at("height")),
          .x_bits = ceil_log2(parameters.at("width")),
          .along_y = problem.kernel[y_axis] > 1,
          .along_x = problem.kernel[x_axis] > 1,
          .register_bits = ceil_log2(parameters.at("values")),
          .is_twisted = parameters.contains("halves")} {
  // Stores of whole cache lines repay a few lost columns. Other tiles share their steps with hard ones.
  constexpr std::int64_t line_floats = 32;
  constexpr std::int64_t least_kept_per_lost = 48;
  const std::int64_t lost = step[x_axis] % line_floats;
  if (fft.is_twisted && fft.along_y && lost * least_kept_per_lost <= step[x_axis]) step[x_axis] -= lost;
}

std::int64_t TileCut::spectra_bytes() const {
  return volume(counts) * fft.points() * 2 * size_of(fft.real_type);
}

ProgramSource TileCut::program(const Problem& problem, const Device& device) const {
  ProgramSource source =
      with_element_types(fft.program(is_whole() ? "convolve/tile_fft" : "convolve/tile_fft_parts",
                                     device.limits, is_whole() ? 1 : 2),
                         problem);
  source.may_start_early = true;
  if (is_whole()) {
    source.shared_bytes += source.threads * gap_bytes;
    source.integers["UNPAIRED"] = static_cast<int>(fft.is_twisted);
    source.integers["CHANNELS"] = problem.channels;
    source.integers["TEAMS"] = std::max<std::int64_t>(source.threads / team_threads, 1);
  }
  return with_court(source);
}

BandBlocks TileCut::band_blocks(const Problem& problem, const Device& device) const {
  if (!is_whole() || fft.is_twisted) return choose_band_blocks(problem, device, band_budget(problem, device));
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
