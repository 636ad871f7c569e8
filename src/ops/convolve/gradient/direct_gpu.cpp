// The launches of kernels/convolve/gradient.cl.

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/frame.hpp"
#include "ops/convolve/gradient/partial_sums.hpp"

namespace faltung::convolution::gradient {
namespace {

constexpr std::int64_t most_patch_taps = 64;
constexpr std::int64_t most_shared_words = 24576;  ///< So that two groups fit a compute unit.
/// In one thread's running sum, unless a single tile has more.
constexpr std::int64_t most_terms = 512;

/// The size of the fewest equal parts of at most `most`.
std::int64_t even_part(std::int64_t whole, std::int64_t most) {
  return ceil_div(whole, ceil_div(whole, most));
}

std::int64_t power_of_two_from(std::int64_t least) { return power_of_two(ceil_log2(least)); }

struct Tiling {
  Tiling(const Problem& problem, const Limits& limits)
      : threads(limits.group_size >= 256 ? 256 : 64), real_size(size_of(problem.sum_type)) {
    const auto [depth, height, width] = problem.kernel;
    // Patches side by side must start on quads.
    patch_width = height == 1 ? std::min<std::int64_t>(width, 32) : width <= 11 ? width : 8;
    patch_height = even_part(height, std::min<std::int64_t>(most_patch_taps / patch_width, 16));
    across = even_part(ceil_div(width, patch_width), height == 1 ? 8 : 4);
    down = even_part(ceil_div(height, patch_height), std::min<std::int64_t>(threads / 8 / across, 4));
    lanes = threads / (across * down) / 8 * 8;
    rows = problem.output[y_axis] >= 4 ? 4 : 1;
    const std::int64_t tallest = rows == 1 ? 1 : power_of_two_from(problem.output[y_axis]);
    const std::int64_t widest = std::max<std::int64_t>(power_of_two_from(problem.output[x_axis]), 32);
    for (std::int64_t outputs = 16 * threads;; outputs /= 2) {
      tile_width = std::min(widest, std::max<std::int64_t>(outputs / tallest, 64));
      tile_height = std::max({std::min(outputs / tile_width, tallest), threads / tile_width, rows});
      if (shared_bytes() <= std::min(limits.shared_bytes, most_shared_words * real_size) || outputs == 64)
        break;
    }
  }

  [[nodiscard]] std::int64_t shared_bytes() const {
    const std::int64_t samples =
        (tile_height + down * patch_height - 1) * round_up(tile_width + across * patch_width - 1, 4);
    const std::int64_t to_add_up = (8 + ceil_div(patch_height * patch_width, 8)) * threads;
    return std::max(tile_height * tile_width + samples, to_add_up) * real_size;
  }

  [[nodiscard]] std::int64_t chunks(const Triple& kernel) const {
    return kernel[z_axis] * ceil_div(kernel[y_axis], down * patch_height) *
           ceil_div(kernel[x_axis], across * patch_width);
  }

  std::int64_t threads, real_size;
  std::int64_t patch_height, patch_width;
  std::int64_t down, across;  ///< The patches of a chunk.
  std::int64_t lanes, rows, tile_height, tile_width;
};

ProgramSource program_of(const Problem& problem, const Tiling& tiling, const Limits& limits) {
  const std::int64_t registers =
      (tiling.patch_height * tiling.patch_width <= 16 ? 20 : 32) * tiling.real_size;
  return {
      .entry = "convolve/gradient",
      .threads = tiling.threads,
      .shared_bytes = tiling.shared_bytes(),
      .resident_groups = std::max<std::int64_t>(limits.unit_registers / registers / tiling.threads, 1),
      .integers = {{"PATCH_HEIGHT", tiling.patch_height},
                   {"PATCH_WIDTH", tiling.patch_width},
                   {"PATCHES_DOWN", tiling.down},
                   {"PATCHES_ACROSS", tiling.across},
                   {"LANES", tiling.lanes},
                   {"ROWS", tiling.rows},
                   {"TILE_HEIGHT", tiling.tile_height},
                   {"BLOCKS_ACROSS", tiling.tile_width / 4},
                   {"IS_ONE_PATCH", 0},
                   {"STACKED", 1}},
      .types = {{"INPUT", problem.input_type}, {"OUTPUT", problem.output_type}, {"REAL", problem.sum_type}}};
}

class DirectSums final : public PartialSums {
 public:
  DirectSums(const Problem& problem, const Tiling& tiling, const Accelerator& device)
      : geometry_(problem, {1, tiling.tile_height, tiling.tile_width}, device),
        chunks_(tiling.chunks(problem.kernel)) {
    const ProgramSource program = program_of(problem, tiling, device.limits);
    kernel_ = device.make_kernel(program);
    const std::int64_t tiles = checked_group_count(problem.batch * geometry_.tiles_per_item());
    const std::int64_t at_once = std::max(device.info.compute_units, 1) * program.resident_groups;
    const std::int64_t longest =
        std::max<std::int64_t>(most_terms * tiling.lanes / (tiling.tile_height * tiling.tile_width), 1);
    const std::int64_t own_tiles = tiles / problem.kernels;
    turns_ = even_part(own_tiles, std::min(ceil_div(tiles * chunks_, at_once), longest));
    layers_ = device.allocate(ceil_div(own_tiles, turns_) * problem.kernels * volume(problem.kernel) *
                              tiling.real_size);
  }

  Layers run(const Operands& operands, Stream stream) override {
    const std::int64_t tiles = operands.batch / operands.stack.count * geometry_.tiles_per_item();
    const std::int64_t layers = ceil_div(tiles, turns_);
    kernel_->launch(layers * operands.stack.count * chunks_,
                    {operands.input.address, operands.output.address, layers_, geometry_.margins(),
                     geometry_.frame(operands), geometry_.fill(), static_cast<std::uint32_t>(tiles),
                     static_cast<std::uint32_t>(turns_)},
                    stream);
    return {layers_.address, layers};
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return layers_.bytes; }

 private:
  gpu::Geometry geometry_;
  std::int64_t chunks_;
  std::int64_t turns_ = 1;  ///< The tiles of one group.
  std::unique_ptr<Kernel> kernel_;
  Buffer layers_;
};

}  // namespace

std::unique_ptr<PartialSums> direct_on_gpu(const Problem& problem, const Accelerator& device) {
  return std::make_unique<DirectSums>(problem, Tiling(problem, device.limits), device);
}

}  // namespace faltung::convolution::gradient
