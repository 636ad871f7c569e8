#include "ops/convolve/gpu/band_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/criteria.hpp"
#include "ops/convolve/gpu/resum.hpp"

namespace faltung::convolution::gpu {
namespace {

/// Room for the `State` of kernels/convolve/bands/state.cl.
constexpr std::int64_t state_bytes = 240 + criteria_bytes;
constexpr std::int64_t fewest_points = 1024;
constexpr std::int64_t most_block_points = power_of_two(22);

std::int64_t power_of_two_from(std::int64_t value) { return power_of_two(ceil_log2(value)); }

/// From those that need the kernel in parts to one that holds the whole axis.
std::vector<std::int64_t> lengths_along(Axis axis, const Problem& problem, const Device& device) {
  const std::int64_t taps = problem.kernel[axis];
  if (axis == z_axis && problem.parts == Parts::as_planes) return {1};
  if (taps == 1 && (axis == z_axis || (axis == y_axis && problem.output[axis] == 1))) return {1};
  const std::int64_t whole = std::max(problem.output[axis] + taps - 1, axis == x_axis ? fewest_points : 16);
  const std::int64_t growth = device.info.is_gpu ? 2 : 4;  // A CPU compiles slowly, so it gets few shapes.
  std::vector<std::int64_t> lengths;
  for (std::int64_t length = axis == x_axis ? 64 : 16; length < growth * whole && length <= 16384;
       length *= growth)
    lengths.push_back(length);
  return lengths;
}

/// The largest group whose transforms all fit the device.
std::optional<BandBlocks> fit_groups(const Problem& problem, const Triple& block, const Device& device) {
  const auto [depth, height, width] = block;
  const std::int64_t most_points = device.info.is_gpu ? 16384 : 4096;
  for (std::int64_t points = std::min(height * width, most_points);
       points >= std::max({fewest_points, depth, width}); points /= 2) {
    const bool is_plane = points == height * width;
    // Rows that the kernel does not tie together gain nothing from a common block.
    if (!is_plane && (problem.kernel[y_axis] == 1 || points < height)) continue;
    const bool holds_many = problem.sum_type == ElementType::float32 && points >= 8192;
    const BandBlocks blocks(problem, block,
                            {.real_type = problem.sum_type,
                             .y_bits = ceil_log2(points / width),
                             .x_bits = ceil_log2(width),
                             .along_y = is_plane && problem.kernel[y_axis] > 1,
                             .along_x = true,
                             .register_bits = holds_many ? 5 : 4});
    if (blocks.outer.fits(device.limits) && blocks.outer.threads() <= 512) return blocks;
  }
  return std::nullopt;
}

/// In arbitrary units, for one layer of the whole problem.
double estimate(const Problem& problem, const BandBlocks& blocks, const Device& device, std::int64_t budget) {
  const auto real = [](std::int64_t value) { return static_cast<double>(value); };
  constexpr double threads_to_fill_a_unit = 512;
  const double groups = real(blocks.groups(problem, device, budget));
  const double pairs = real(problem.batch * count_pairs(count_tiles(problem, blocks.cut.step)));
  // Strips of few columns waste the rest of each cache line.
  const auto pass = [&](Axis axis) {
    return std::max(1.0, 16 / real(power_of_two(blocks.strip(axis).x_bits)));
  };
  const double passes = 3 + (blocks.has_y_pass() ? pass(y_axis) * (blocks.has_z_pass() ? 2 : 1) : 0) +
                        (blocks.has_z_pass() ? pass(z_axis) : 0);
  const double work =
      real(volume(blocks.cut.counts) * volume(blocks.block)) * passes + real(volume(blocks.footprint));
  const double threads =
      std::min(real(blocks.outer.threads()), threads_to_fill_a_unit * device.info.compute_units / groups);
  const double overdraft =
      real(problem.kernels * blocks.spectra_bytes() + blocks.scratch(problem).pitch) / real(budget);
  return std::ceil(pairs / groups) * work / threads * (overdraft > 1 ? 16 * overdraft * overdraft : 1);
}

}  // namespace

BandBlocks::BandBlocks(const Problem& problem, const Triple& block, const floating::GroupFft& outer)
    : block(block), outer(outer), cut(problem.kernel, block), footprint{} {
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::int64_t samples = cut.step[axis] + problem.kernel[axis] - 1;
    footprint[axis] = axis == z_axis ? samples : power_of_two_from(samples);
  }
}

floating::GroupFft BandBlocks::strip(Axis axis) const {
  if (!(axis == y_axis ? has_y_pass() : has_z_pass())) return outer;
  floating::GroupFft fft = outer;
  fft.y_bits = ceil_log2(block[axis]);
  fft.x_bits = outer.y_bits + outer.x_bits - fft.y_bits;
  fft.along_y = true;
  fft.along_x = false;
  return fft;
}

std::int64_t BandBlocks::points() const {
  return power_of_two(outer.levels()) * (has_y_pass() ? block[y_axis] : 1) * block[z_axis];
}

ProgramSource BandBlocks::program(const Problem& problem, const Device& device) const {
  ProgramSource source = with_element_types(outer.program("convolve/bands", device.limits), problem);
  // It holds more besides its values than the kernels for clean data do.
  source.resident_groups = std::clamp<std::int64_t>(512 / source.threads, 1, source.resident_groups);
  source.may_start_early = true;
  const std::int64_t lists_bytes = 2 * most_listed * 2 * size_of(problem.sum_type);
  source.shared_bytes = round_up(std::max(source.shared_bytes, lists_bytes), 16) + state_bytes;

  std::map<std::string, std::int64_t>& constants = source.integers;
  for (const auto& [suffix, fft] :
       {std::pair("_OUTER", outer), std::pair("_Y", strip(y_axis)), std::pair("_Z", strip(z_axis))}) {
    const ProgramSource pass = fft.program({}, device.limits);
    for (const std::string name : {"X_BITS", "Y_BITS", "TRANSFORM_X", "TRANSFORM_Y", "ROOTS_PITCH"}) {
      constants.erase(name);
      constants[name + suffix] = pass.integers.at(name);
    }
  }
  const Triple resum = resum_tile(problem);
  constants.insert({{"PITCH_Y", block[x_axis]},
                    {"PITCH_Z", block[y_axis] * block[x_axis]},
                    {"HAS_Y_PASS", has_y_pass()},
                    {"HAS_Z_PASS", has_z_pass()},
                    {"BLOCK_DEPTH", block[z_axis]},
                    {"BLOCK_HEIGHT", block[y_axis]},
                    {"FOOTPRINT_Y_BITS", ceil_log2(footprint[y_axis])},
                    {"FOOTPRINT_X_BITS", ceil_log2(footprint[x_axis])},
                    {"PATCH_ROWS", std::min<std::int64_t>(block[y_axis], has_y_pass() ? 16 : 8)},
                    {"RESUM_Y_BITS", ceil_log2(resum[y_axis])},
                    {"RESUM_X_BITS", ceil_log2(resum[x_axis])},
                    {"MOST_LISTED", most_listed},
                    {"STATE_BYTES", state_bytes}});
  return source;
}

BandScratch BandBlocks::scratch(const Problem& problem) const {
  const std::int64_t element = 2 * size_of(problem.sum_type);
  std::int64_t end = has_y_pass() || has_z_pass() ? volume(block) * element : 0;
  const auto take = [&](std::int64_t bytes) { return std::exchange(end, round_up(end + bytes, 256)); };
  BandScratch scratch{};
  scratch.sums = take(output_holds_sums(problem) ? 0 : volume(cut.step) * element);
  scratch.missing = take(problem.interpolate ? volume(cut.step) * element : 0);
  // A bit for each of two tiles, two or four kinds and two copies. A patch reads some rows past the last.
  const std::int64_t keys =
      volume(footprint) + 16 * footprint[x_axis] * (footprint[y_axis] > 1 ? 1 : 0) + outer.points();
  scratch.marks = take(may_be_non_finite(problem) ? keys * (problem.interpolate ? 2 : 1) : 0);
  scratch.lists = take(2 * most_listed * element);
  scratch.pitch = end;
  return scratch;
}

std::int64_t BandBlocks::spectra_bytes() const {
  return volume(cut.counts) * volume(block) * 2 * size_of(outer.real_type);
}

std::int64_t BandBlocks::groups(const Problem& problem, const Device& device, std::int64_t budget) const {
  const std::int64_t resident = device.info.is_gpu ? std::max<std::int64_t>(512 / outer.threads(), 1) : 1;
  return std::max<std::int64_t>(std::min({resident * device.info.compute_units,
                                          problem.batch * count_pairs(count_tiles(problem, cut.step)),
                                          (budget - spectra_bytes()) / scratch(problem).pitch}),
                                1);
}

BandBlocks choose_band_blocks(const Problem& problem, const Device& device, std::int64_t budget) {
  std::optional<BandBlocks> best;
  double least = std::numeric_limits<double>::infinity();
  for (const std::int64_t depth : lengths_along(z_axis, problem, device)) {
    for (const std::int64_t height : lengths_along(y_axis, problem, device)) {
      for (const std::int64_t width : lengths_along(x_axis, problem, device)) {
        if (depth * height * width > most_block_points) continue;
        const std::optional<BandBlocks> blocks = fit_groups(problem, {depth, height, width}, device);
        // Kernels keep a position in the footprint in 31 bits.
        if (!blocks || volume(blocks->footprint) >= power_of_two(31)) continue;
        const double time = estimate(problem, *blocks, device, budget);
        if (time < least) std::tie(best, least) = std::pair(blocks, time);
      }
    }
  }
  if (!best)
    fail(ErrorKind::unsupported, "no transform of a kernel of {} fits {}", to_string(problem.kernel),
         device.info.id);
  return *best;
}

}  // namespace faltung::convolution::gpu
