// The blocks that the fft method offers, and their times.

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/fft_passes.hpp"
#include "ops/convolve/gpu/spectral.hpp"
#include "ops/convolve/terms.hpp"
#include "plan/cost_model.hpp"

namespace faltung::convolution::gpu {
namespace {

constexpr std::int64_t longest_line = 16384;

double real(std::int64_t value) { return static_cast<double>(value); }

/// The share of each axis of a block that the first pass fills, and that is kept.
struct Shares {
  std::array<double, 3> filled{};
  std::array<double, 3> kept{};
};

Shares shares_of(const Problem& problem, const FftPasses& passes) {
  auto [filled, kept] = Shares();
  for (const Axis axis : {z_axis, y_axis}) {
    const double outputs =
        real(problem.output[axis]) / real(ceil_div(problem.output[axis], passes.step[axis]));
    kept[axis] = outputs / real(passes.block[axis]);
    const bool is_padded = pads_with_zeros(problem) && passes.step[axis] >= problem.output[axis];
    filled[axis] = (is_padded ? real(problem.input[axis]) : outputs + real(problem.kernel[axis] - 1)) /
                   real(passes.block[axis]);
  }
  if (passes.row_step > 0) {
    const double outputs =
        real(problem.output[x_axis]) / real(ceil_div(problem.output[x_axis], passes.step[x_axis]));
    kept[y_axis] = outputs / real(passes.row_step * passes.block[y_axis]);
    const double samples = pads_with_zeros(problem)
                               ? std::min(outputs + real(problem.kernel[x_axis]), real(problem.input[x_axis]))
                               : outputs + real(problem.kernel[x_axis]);
    filled[y_axis] = std::min(samples / real(passes.row_step * passes.block[y_axis]), 1.0);
  }
  if (passes.borrows) {
    filled[y_axis] =
        kept[y_axis] + real(problem.kernel[y_axis] - 1) /
                           real(passes.block[y_axis] * ceil_div(problem.output[y_axis], passes.step[y_axis]));
  }
  if (passes.outer.along_y) filled[y_axis] = kept[y_axis] = 1;
  return {filled, kept};
}

/// Fitted to an H100.
double slowness_of(const Problem& problem, const FftPasses& passes, const floating::GroupFft& fft,
                   bool is_first, bool is_product) {
  double slowness = 1.05;
  // The step of an odd radix stalls a group twice, and a product takes two such steps.
  if (fft.segments > 1) slowness += is_product ? 0.6 : 0.02;
  // Threads that share a short segment of a row load it in pieces.
  if (fft.segments > 1 && fft.along_x && !fft.along_y && fft.columns() < 64 * fft.segments) slowness += 0.5;
  // Interleaved channels fill only a part of each sector that they load or store.
  if (fft.along_x) slowness += 0.2 * real(problem.channels - 1);
  if (is_first && !pads_with_zeros(problem))
    slowness += 0.7 * share_at_edge(problem, {1, fft.along_y ? passes.step[y_axis] : 1, passes.step[x_axis]});
  return slowness;
}

double estimate(const Problem& problem, const FftPasses& passes, const Device& device) {
  const double blocks = real(problem.batch * passes.count_blocks(problem));
  const double waves = std::ceil(blocks / real(passes.blocks_per_wave));
  const double points = blocks * real(volume(passes.block)) / waves;
  const double element_bytes = 2 * real(size_of(problem.sum_type));
  const auto [filled, kept] = shares_of(problem, passes);
  const std::vector<ProgramSource> programs = passes.programs(problem, device.limits);
  const auto pass_seconds = [&](std::size_t index, const floating::GroupFft& fft, double share,
                                double transforms, double scratch, double other_bytes) {
    const double scratch_bytes = scratch * points * element_bytes;
    const double narrowness = std::max(1.0, 128 / element_bytes / real(fft.columns()));
    return slowness_of(problem, passes, fft, index == 0, transforms > 1) *
           estimate_seconds(
               {.groups = 3 * share * points / real(fft.points()),  // Passes over scratch memory end evenly.
                .memory_bytes = other_bytes + scratch_bytes,
                .cache_bytes = other_bytes + scratch_bytes * std::max(1.0, narrowness / 2),
                .local_words = share * points * (transforms * fft.local_words() + 4 * narrowness),
                .real_operations = share * points * transforms * fft.operations(),
                .other_instructions = share * points * (12 + transforms * fft.local_words())},
               programs[index], device);
  };
  const double elements =
      real((problem.parts == Parts::as_pair ? 2 : 1) * problem.batch * volume(problem.output)) / waves;
  const double in = filled[z_axis] * filled[y_axis];
  const double out = kept[z_axis] * kept[y_axis];
  // A bank's kernels share the passes before the product.
  const double own = 1 / real(problem.bank);
  double seconds = pass_seconds(0, passes.outer, own * in, 1, own * in,
                                own * elements * real(size_of(problem.input_type))) +
                   pass_seconds(programs.size() - 1, passes.outer, out, 1, out,
                                elements * real(size_of(problem.output_type)));
  for (std::size_t index = 0; index < passes.middle.size(); ++index) {
    const MiddlePass& pass = passes.middle[index];
    const bool is_product = pass.forward && pass.inverse;
    const double share = is_product ? 1 : pass.forward ? own * filled[z_axis] : kept[z_axis];
    const double moved = share * ((is_product ? own : 1) * (pass.forward ? filled[pass.axis] : 1) +
                                  (pass.inverse ? kept[pass.axis] : 1));
    const double spectrum =
        is_product
            ? real(std::min(problem.kernels, passes.blocks_per_wave) * block_bytes(problem, passes.block))
            : 0;
    seconds += pass_seconds(index + 1, pass.fft, share, is_product ? 2.2 : 1, moved, spectrum);
  }
  // Taps from the device mostly change with each run, and the transform of a kernel costs half a block.
  seconds *= waves * (problem.taps_on_device ? 1 + real(problem.kernels) / 2 / blocks : 1);
  constexpr double idle_launch_seconds = 3e-6;
  const int idle_launches = problem.is_judged ? 2 : 0;
  const double launching =
      seconds_to_launch(static_cast<int>(std::min(waves * real(std::ssize(programs)), 1e6)) + idle_launches);
  // Where the host is the limit, the device's time still decides between recipes.
  return std::max(seconds + idle_launches * idle_launch_seconds, launching + seconds / 16);
}

bool is_power_of_two(std::int64_t length) { return std::has_single_bit(static_cast<std::uint64_t>(length)); }

/// With segments of 16, each thread would load a piece of the row by itself, which takes several times as
/// long.
bool suits_rows(std::int64_t width) { return width % 32 == 0; }

/// From the least that is worth a transform to the least power of two that holds the whole axis.
std::vector<std::int64_t> block_lengths(const Problem& problem, Axis axis, const Device& device) {
  const std::int64_t taps = problem.kernel[axis];
  if (taps == 1 && axis != x_axis) return {1};
  const std::int64_t shortest = axis == x_axis ? 64 : axis == z_axis || device.info.is_gpu ? 16 : 64;
  const std::int64_t growth = device.info.is_gpu ? 2 : 4;  // A CPU compiles slowly, so it gets few shapes.
  std::vector<std::int64_t> lengths;
  const auto is_whole = [&](std::int64_t length) {
    return step_along(problem, axis, length) >= problem.output[axis];
  };
  const auto offer = [&](std::int64_t length) {
    if (length >= taps + taps / 4 || is_whole(length) || (length == longest_line && length >= taps))
      lengths.push_back(length);
  };
  for (std::int64_t length = shortest; length <= longest_line; length *= growth) {
    offer(length);
    if (is_whole(length)) break;
    for (const std::int64_t eighths : {9, 10, 12, 14}) {
      const std::int64_t odd = length / 8 * eighths;
      if (device.info.is_gpu && length >= 2 * shortest && length < longest_line &&
          (axis != x_axis || suits_rows(odd)))
        offer(odd);
    }
  }
  return lengths;
}

/// Of blocks whose pair is the two halves of a whole row. That saves the overlap between them, which only a
/// wide kernel repays: one hard sample would spoil the whole row.
std::vector<std::int64_t> half_widths(const Problem& problem, const Device& device) {
  constexpr std::int64_t narrowest = 128;
  const std::int64_t outputs = problem.output[x_axis];
  std::vector<std::int64_t> widths;
  if (problem.parts != Parts::real || 16 * problem.kernel[x_axis] < outputs) return widths;
  for (std::int64_t power = narrowest; power <= longest_line && std::ranges::none_of(widths, is_power_of_two);
       power *= 2) {
    for (const std::int64_t eighths : {5, 6, 7, 8, 9}) {
      const std::int64_t width = power / 8 * eighths;
      const bool is_offered = eighths == 8 || (device.info.is_gpu && width > narrowest && suits_rows(width));
      if (is_offered && width < outputs && step_along(problem, x_axis, 2 * width) >= outputs)
        widths.push_back(width);
    }
  }
  return widths;
}

/// All whose sides are powers of two, and of the many others those that waste least, if they waste less.
std::vector<Triple> blocks_to_try(const Problem& problem, const Device& device, bool in_halves) {
  constexpr std::size_t most_others = 16;
  constexpr double worthwhile_share = 0.95;
  const auto points = [&](const Triple& block) {
    Triple step{};
    for (const Axis axis : {z_axis, y_axis, x_axis}) step[axis] = step_along(problem, axis, block[axis]);
    if (in_halves) step[x_axis] = block[x_axis];
    // The spectrum is read beside the blocks, and planes of padding mostly are not.
    const auto blocks = static_cast<double>(problem.batch * count_pairs(problem, step));
    const auto planes =
        static_cast<double>(std::min(block[z_axis], (block[z_axis] + 3 * problem.input[z_axis]) / 4));
    // Tall strips are narrow, or leave room for few groups.
    const double tallness = std::max(std::log2(static_cast<double>(block[y_axis]) / 1024), 0.0);
    // Where blocks borrow the rows that they share, only the middle pass has those twice.
    const double own_rows =
        real(problem.output[y_axis]) / real(ceil_div(problem.output[y_axis], step[y_axis]));
    const double rows =
        may_borrow(problem, block, step) ? (2 * own_rows + real(block[y_axis])) / 3 : real(block[y_axis]);
    return (blocks * planes + real(block[z_axis]) / 6) * (1 + 0.1 * tallness) * rows * real(block[x_axis]);
  };
  std::vector<Triple> blocks;
  std::vector<std::pair<double, Triple>> others;
  const std::array lengths{block_lengths(problem, z_axis, device), block_lengths(problem, y_axis, device),
                           in_halves ? half_widths(problem, device) : block_lengths(problem, x_axis, device)};
  for (const std::int64_t depth : lengths[z_axis]) {
    for (const std::int64_t height : lengths[y_axis]) {
      for (const std::int64_t width : lengths[x_axis]) {
        const Triple block{depth, height, width};
        const auto odd_sides = static_cast<double>(3 - std::ranges::count_if(block, is_power_of_two));
        if (odd_sides == 0) blocks.push_back(block);
        // An odd length slows the product, which is the longest pass.
        const bool slows = !is_power_of_two(depth > 1 ? depth : height);
        const double handicap = std::pow(worthwhile_share, -odd_sides - (slows ? 3 : 0));
        if (odd_sides > 0) others.emplace_back(points(block) * handicap, block);
      }
    }
  }
  if (blocks.empty()) return blocks;
  const double least = points(std::ranges::min(blocks, {}, points));
  std::ranges::sort(others);
  others.resize(std::min(others.size(), most_others));
  for (const auto& [cost, block] : others) {
    if (cost < least) blocks.push_back(block);
  }
  return blocks;
}

void add_recipes(std::vector<Recipe>& recipes, const Problem& problem, const Triple& block,
                 const Parameters& form, const Device& device) {
  if (!has_room_for_spectra(problem, block_bytes(problem, block), device)) return;
  // The spectrum and a block of each channel must fit in any case, and a recipe that overdraws for them is
  // the last resort. A folded line fills only half of its block, so it may take twice as much.
  const double overdraft =
      (form.contains("folded") ? 0.5 : 1.0) *
      static_cast<double>((problem.bank > 1 ? 3 : 1 + problem.channels) * block_bytes(problem, block)) /
      static_cast<double>(fft_scratch_budget(problem, device));
  for (const std::int64_t planes : {0, 1}) {
    if (planes == 1 &&
        (block[z_axis] == 1 || block[y_axis] == 1 || !is_power_of_two(block[x_axis]) || !form.empty()))
      continue;
    for (std::int64_t values = 16; values <= (device.info.is_gpu ? 32 : 16); values *= 2) {
      Parameters parameters{{"depth", block[z_axis]},
                            {"height", block[y_axis]},
                            {"width", block[x_axis]},
                            {"planes", planes},
                            {"values", values}};
      parameters.insert(form.begin(), form.end());
      const FftPasses passes(problem, parameters, device);
      std::vector<floating::GroupFft> ffts{passes.outer};
      for (const MiddlePass& pass : passes.middle) ffts.push_back(pass.fft);
      const bool all_fit =
          std::ranges::all_of(ffts, [&](const floating::GroupFft& fft) { return fft.fits(device.limits); });
      const bool is_distinct =
          std::ranges::count(ffts, ceil_log2(values), &floating::GroupFft::register_bits) > 0;
      if (!all_fit || !is_distinct) continue;
      recipes.push_back(
          {parameters, (overdraft > 1 ? 4 * overdraft : 1) * estimate(problem, passes, device)});
    }
  }
}

/// Folding doubles the work, so it is only for kernels that come near the longest line.
void add_folded_recipes(std::vector<Recipe>& recipes, const Problem& problem, const Device& device) {
  constexpr std::int64_t fewest_taps = 2048;
  const std::int64_t taps = problem.kernel[x_axis];
  if (taps < fewest_taps || taps != volume(problem.kernel)) return;
  const std::int64_t growth = device.info.is_gpu ? 2 : 4;
  for (std::int64_t width = 1024; width <= longest_line; width *= growth) {
    const std::int64_t row_step = row_step_of(problem, width);
    const std::int64_t tap_rows = ceil_div(taps, row_step);
    const auto is_whole = [&](std::int64_t height) {
      return rows_of_outputs(problem, height, row_step) * row_step >= problem.output[x_axis];
    };
    for (std::int64_t height = 16; height <= longest_line; height *= growth) {
      if (height >= tap_rows + tap_rows / 4 || is_whole(height))
        add_recipes(recipes, problem, {1, height, width}, {{"folded", 1}}, device);
      if (is_whole(height)) break;
      const std::int64_t between = height + height / 2;
      if (device.info.is_gpu && height >= 64 && is_whole(between))
        add_recipes(recipes, problem, {1, between, width}, {{"folded", 1}}, device);
    }
  }
}

}  // namespace

std::vector<Recipe> fft_recipes(const Problem& given, const Device& device) {
  const Problem problem = paired(given);
  std::vector<Recipe> recipes;
  for (const Triple& block : blocks_to_try(problem, device, false))
    add_recipes(recipes, problem, block, {}, device);
  for (const Triple& block : blocks_to_try(problem, device, true))
    add_recipes(recipes, problem, block, {{"halves", 1}}, device);
  add_folded_recipes(recipes, problem, device);
  // Each real term of a complex pair has launches of its own for hard tiles.
  constexpr double idle_terms_seconds = 25e-6;
  for (Recipe& recipe : recipes) recipe.estimated_seconds += is_pair(given) ? idle_terms_seconds : 0;
  return recipes;
}

}  // namespace faltung::convolution::gpu
