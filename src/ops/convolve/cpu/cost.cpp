// Each estimate counts what its method does and prices it with weights fitted to timings on an AVX2 core.
// Vector work is priced in the time of one vector multiply-add and traffic in the time of one byte, so both
// follow the device's rates. Calls and branches are priced in seconds.

#include "ops/convolve/cpu/cost.hpp"

#include <algorithm>
#include <cmath>

#include "ops/convolve/cpu/block_pairs.hpp"
#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/cpu/lines.hpp"
#include "ops/convolve/cpu/orientation.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/cpu/tiling.hpp"
#include "runtime/cpu/caches.hpp"

namespace faltung::convolution::cpu {
namespace {

double real(std::int64_t count) { return static_cast<double>(count); }

double vector_seconds(const Problem& problem, const Device& device, std::int64_t lanes) {
  const bool is_wide = problem.sum_type == ElementType::float64;
  return real(lanes) / (is_wide ? device.rates.float64_fmas : device.rates.float32_fmas);
}

double item_bytes(const Problem& problem) {
  return real(volume(problem.input)) * real(size_of(problem.input_type)) / real(problem.bank) +
         real(volume(problem.output)) * real(size_of(problem.output_type));
}

/// The time to stream one item, as far as the batch is too large for the last cache.
double memory_seconds(const Problem& problem, const Device& device) {
  const double bytes = item_bytes(problem);
  return bytes * spill(bytes * real(problem.batch), third_cache_bytes) / device.rates.memory_bytes;
}

/// What a forward and an inverse pass add for each complex vector.
double pass_work(int radix) {
  constexpr double by_radix[] = {0, 0, 3, 4.7, 4.1, 6.2, 6.2, 0, 7};
  return by_radix[radix];
}

/// Everything that the FFT method does for one complex vector of a block.
double vector_work(const floating::BlockLayout& layout, ElementType type) {
  constexpr double load_and_store = 47;
  constexpr double judgement = 8;
  constexpr double across_lanes = 29;
  constexpr double outer_stage = 14.6;
  constexpr double beyond_second_cache = 32;
  constexpr double beyond_third_cache = 78;
  double work = load_and_store + judgement + (layout.transforms_x ? across_lanes : 0);
  for (const floating::BlockStage& stage : layout.stages) work += pass_work(stage.radix);
  const double bytes = real(2 * layout.elements() * size_of(type));  // The block and the spectrum.
  return work + outer_stage * static_cast<double>(layout.outer_stages) +
         beyond_second_cache * spill(bytes, second_cache_bytes) +
         beyond_third_cache * spill(bytes, third_cache_bytes);
}

/// Everything that the stencil does for one row of outputs.
double row_work(const Problem& problem, std::int64_t lanes) {
  constexpr double store = 4.5;
  constexpr double conversion = 5.5;
  constexpr double ragged_end = 0.85;  // For each tap: the narrow blocks that finish a row wait on latency.
  const Triple& kernel = problem.kernel;
  const bool shares_rows = kernel[y_axis] >= shared_rows - 1 && problem.output[y_axis] >= shared_rows;
  const double taps = real(volume(kernel));
  const double vector =
      taps * (shares_rows ? 1 : 1.25) + store + (problem.output_type == problem.sum_type ? 0 : conversion);
  return real(ceil_div(problem.output[x_axis], lanes)) * vector + ragged_end * taps;
}

/// Of a pair's time, what goes into its load and its forward transform.
constexpr double forward_share = 0.45;

/// One pair from the input to the output, with its kernel's spectrum at hand.
double pair_seconds(const Problem& problem, const floating::BlockLayout& layout, const Device& device) {
  constexpr double call_seconds = 100e-9;
  constexpr double leaf_seconds = 60e-9;
  constexpr double row_seconds = 30e-9;
  const double vectors = real(layout.leaves * layout.padded_leaf_size / layout.lanes);
  const double rows = real(volume(layout.shape) / layout.leaf_shape[x_axis]);
  return vectors * vector_work(layout, problem.sum_type) * vector_seconds(problem, device, layout.lanes) +
         call_seconds + leaf_seconds * real(layout.leaves) + row_seconds * rows;
}

/// Short rows stream badly, and nothing overlaps with them.
double block_memory_seconds(const Problem& problem, const Device& device) {
  return 1.25 * memory_seconds(problem, device);
}

double spectrum_bytes(const Problem& problem, const floating::BlockLayout& layout) {
  return real(layout.elements() * size_of(problem.sum_type));
}

/// One item's share of the time that a stack's spectra take. Kept ones are counted too, since a stack is
/// data, and often serves a single run.
double stack_seconds(const Problem& problem, const floating::BlockLayout& layout, const Device& device) {
  if (problem.kernels == 1) return 0;
  const double kernels = real(problem.kernels) / real(problem.batch);
  // A bank's kernels take turns on each pair. Any other kernel does all its work at once.
  const double turns = problem.bank > 1 ? real(BlockPairs(problem, layout.shape).size()) : kernels;
  const double derivation = spectrum_seconds(problem, layout, device);
  if (!keeps_spectra(problem, layout)) return turns * derivation;
  const double bytes = spectrum_bytes(problem, layout);
  return kernels * derivation +
         turns * bytes * spill(bytes * real(problem.kernels), third_cache_bytes) / device.rates.memory_bytes;
}

}  // namespace

double direct_seconds(const Problem& problem, const Device& device) {
  constexpr double copy_work = 11;
  constexpr double tile_seconds = 210e-9;
  constexpr double row_seconds = 9e-9;
  constexpr double exposed_memory = 0.77;  // The rest overlaps with the sums.
  const std::int64_t lanes = floating::transform_lanes(problem.sum_type);
  const Triple& output = problem.output;
  const Triple tile = direct_tile(problem);
  const Triple samples = with_halo(tile, problem.kernel);
  const double tiles = real(Tiling({{}, output}, tile).size());
  const bool copies = !reads_in_place(problem) || output[x_axis] <= 16 * lanes;
  const double work = real(output[z_axis] * output[y_axis]) * row_work(problem, lanes) +
                      (copies ? copy_work * tiles * real(volume(samples) / lanes) / real(problem.bank) : 0);
  return work * vector_seconds(problem, device, lanes) +
         tiles * (tile_seconds + row_seconds * real(samples[z_axis] * samples[y_axis])) +
         exposed_memory * memory_seconds(problem, device);
}

double separable_seconds(const Problem& problem, const Triple& tile, const Triple& samples,
                         const Device& device) {
  constexpr double copy_work = 5;
  constexpr double store_work = 3;
  constexpr double shifted_tap = 1.4;  // Along x, each product has a load of its own.
  constexpr double box_work = 18;
  constexpr double row_seconds = 60e-9;
  constexpr double margin_seconds = 2e-9;
  constexpr double tile_seconds = 400e-9;
  constexpr double exposed_memory = 0.77;
  const std::int64_t lanes = floating::transform_lanes(problem.sum_type);
  const Triple& kernel = problem.kernel;
  const auto vectors = [&](std::int64_t width) { return real(ceil_div(width, lanes)); };
  const double loaded = vectors(samples[x_axis]);
  const double rows = real(tile[z_axis] * tile[y_axis]);
  const auto taps = [&](Axis axis) {
    if (!problem.is_box || !suits_box(kernel[axis])) return real(kernel[axis]);
    return axis == x_axis ? 3 * std::log2(real(kernel[axis])) : box_work;
  };
  double work = rows * (loaded * (taps(y_axis) + store_work) +
                        vectors(tile[x_axis]) * (shifted_tap * taps(x_axis) + store_work));
  if (kernel[z_axis] > 1) work += real(tile[z_axis] * samples[y_axis]) * loaded * (taps(z_axis) + store_work);
  if (!reads_in_place(problem)) work += copy_work * real(samples[z_axis] * samples[y_axis]) * loaded;
  const double seconds = work * vector_seconds(problem, device, lanes) + tile_seconds +
                         rows * (row_seconds + margin_seconds * real(kernel[x_axis]));
  return seconds * real(volume(problem.output)) / real(volume(tile)) +
         exposed_memory * memory_seconds(problem, device);
}

double fft_seconds(const Problem& problem, const floating::BlockLayout& layout, const Device& device) {
  const BlockPairs blocks(problem, layout.shape);
  const double pairs = real(problem.parts == Parts::as_pair ? blocks.blocks() : blocks.size());
  const double saved = forward_share * (1 - 1 / real(problem.bank));
  return pairs * pair_seconds(problem, layout, device) * (1 - saved) +
         stack_seconds(problem, layout, device) + block_memory_seconds(problem, device);
}

bool keeps_spectra(const Problem& problem, const floating::BlockLayout& layout) {
  constexpr double small_bytes = 16 << 20;
  // Spectra that are large beside the output each serve few pairs, so little is lost by deriving them again.
  const double output_bytes = real(problem.batch * volume(problem.output) * size_of(problem.sum_type));
  return problem.kernels <= most_channels ||
         real(problem.kernels) * spectrum_bytes(problem, layout) <= std::max(small_bytes, output_bytes / 4);
}

double spectrum_seconds(const Problem& problem, const floating::BlockLayout& layout, const Device& device) {
  constexpr double tap_seconds = 20e-9;
  return forward_share * pair_seconds(problem, layout, device) + tap_seconds * real(volume(problem.kernel));
}

HardCosts hard_costs(const Problem& problem, const floating::BlockLayout& layout, const Device& device) {
  constexpr double band_work = 1.2;  // Over that of a plain pair of its type.
  constexpr double sample_seconds = 30e-9;
  constexpr double row_work = 12;
  constexpr double product_work = 3;
  constexpr double search_work = 10;
  constexpr double lone_seconds = 200e-9;
  constexpr double lone_work = 8;
  const Triple& kernel = problem.kernel;
  const double vector = vector_seconds(problem, device, layout.lanes);
  const double pair = pair_seconds(problem, layout, device) +
                      block_memory_seconds(problem, device) / real(BlockPairs(problem, layout.shape).size());
  const double row = row_work + product_work * real(ceil_div(kernel[x_axis], layout.lanes));
  return {.direct_output = direct_seconds(problem, device) / real(volume(problem.output)),
          .lone_output = lone_seconds + lone_work * real(volume(kernel)) * vector,
          .band = pair * band_work * (problem.sum_type == ElementType::float64 ? 1 : 2),
          .bright_sample = sample_seconds + real(kernel[z_axis] * kernel[y_axis]) * row * vector,
          .leaf_search = search_work * real(layout.leaf_size / layout.lanes) * vector,
          .gap_window = gap_window_seconds(problem, device)};
}

double gap_window_seconds(const Problem& problem, const Device& device) {
  constexpr double window_seconds = 8e-9;
  constexpr double tap_work = 6;
  const Triple& kernel = problem.kernel;
  const double taps = real(kernel[z_axis] * kernel[y_axis] *
                           round_up(kernel[x_axis], floating::transform_lanes(ElementType::float64)));
  return window_seconds + tap_work * taps / device.rates.float64_fmas;
}

double elapsed_seconds(const Problem& problem, const Device& device, std::int64_t item_jobs,
                       double item_seconds) {
  const Schedule schedule(problem.batch * item_jobs, real(problem.batch) * item_seconds);
  const double working = schedule.elapsed_seconds(device.info.compute_units);
  const double moving = real(problem.batch) * memory_seconds(problem, device) / saturating_threads;
  // Where many threads wait for memory, the least work still comes first.
  return std::max(working, moving + 0.01 * working);
}

double axis_work(std::int64_t length, std::int64_t lanes) {
  double work = 90;
  for (const int radix : floating::radices_of(length / lanes)) work += pass_work(radix);
  return work * real(length);
}

}  // namespace faltung::convolution::cpu
