#include "ops/convolve/gpu/fft_passes.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/spectral.hpp"
#include "plan/cost_model.hpp"

namespace faltung::convolution::gpu {
namespace {

/// The fewest values for each thread that need no more stages than the most would.
floating::GroupFft with_best_radix(floating::GroupFft fft, std::int64_t most_values, const Limits& limits) {
  fft.register_bits = ceil_log2(most_values);
  for (floating::GroupFft fewer = fft; fewer.register_bits > 4;) {
    --fewer.register_bits;
    if (fewer.stages() == fft.stages() && fewer.fits(limits)) fft = fewer;
  }
  return fft;
}

floating::GroupFft strip_fft(ElementType real_type, std::int64_t length, std::int64_t pitch,
                             const Parameters& parameters, const Limits& limits) {
  floating::GroupFft fft{.real_type = real_type, .y_bits = ceil_log2(length), .along_y = true};
  const std::int64_t columns = std::max(std::clamp<std::int64_t>(8192 / length, 4, 16), 2048 / length);
  for (fft.x_bits = ceil_log2(std::min(columns, pitch));; --fft.x_bits) {
    const floating::GroupFft best = with_best_radix(fft, parameters.at("values"), limits);
    if (best.fits(limits) || fft.x_bits == 0) return best;
  }
}

std::int64_t count_blocks(const Problem& problem, const Triple& step) {
  return problem.batch * count_pairs(count_tiles(problem, step));
}

double estimate(const Problem& problem, const FftPasses& passes, const Device& device) {
  const auto real = [](std::int64_t value) { return static_cast<double>(value); };
  const double blocks = real(count_blocks(problem, passes.step));
  const double waves = std::ceil(blocks / real(passes.blocks_per_wave));
  const double points = blocks * real(volume(passes.block)) / waves;
  const double element_bytes = 2 * real(size_of(problem.sum_type));

  // The share of each axis of a block that holds samples, and that is kept.
  std::array<double, 3> filled{};
  std::array<double, 3> kept{};
  for (const Axis axis : {z_axis, y_axis}) {
    const double outputs =
        real(problem.output[axis]) / real(ceil_div(problem.output[axis], passes.step[axis]));
    kept[axis] = outputs / real(passes.block[axis]);
    filled[axis] = (outputs + real(problem.kernel[axis] - 1)) / real(passes.block[axis]);
  }
  if (passes.outer.along_y) filled[y_axis] = kept[y_axis] = 1;

  const std::vector<ProgramSource> programs = passes.programs(problem, device.limits);
  const auto pass_seconds = [&](std::size_t index, const floating::GroupFft& fft, double share,
                                double transforms, double scratch, double other_bytes) {
    const double scratch_bytes = scratch * points * element_bytes;
    const double narrowness = std::max(1.0, 128 / element_bytes / real(power_of_two(fft.x_bits)));
    return estimate_seconds(
        {.groups = share * points / real(fft.points()),
         .memory_bytes = other_bytes + scratch_bytes,
         .cache_bytes = other_bytes + scratch_bytes * std::max(1.0, narrowness / 2),
         .local_words = share * points * (transforms * fft.local_words() + 4 * narrowness),
         .real_operations = share * points * transforms * fft.operations(),
         .other_instructions = share * points * (12 + transforms * fft.local_words())},
        programs[index], device);
  };
  const double elements = real(problem.batch * volume(problem.output)) / waves;
  const double in = filled[z_axis] * filled[y_axis];
  const double out = kept[z_axis] * kept[y_axis];
  double seconds = pass_seconds(0, passes.outer, in, 1, in, elements * real(size_of(problem.input_type))) +
                   pass_seconds(programs.size() - 1, passes.outer, out, 1, out,
                                elements * real(size_of(problem.output_type)));
  for (std::size_t index = 0; index < passes.middle.size(); ++index) {
    const MiddlePass& pass = passes.middle[index];
    const bool is_product = pass.forward && pass.inverse;
    const double share = is_product ? 1 : pass.forward ? filled[z_axis] : kept[z_axis];
    const double moved =
        share * ((pass.forward ? filled[pass.axis] : 1) + (pass.inverse ? kept[pass.axis] : 1));
    const double spectrum =
        is_product
            ? real(std::min(problem.kernels, passes.blocks_per_wave) * block_bytes(problem, passes.block))
            : 0;
    seconds += pass_seconds(index + 1, pass.fft, share, is_product ? 2.2 : 1, moved, spectrum);
  }
  // Taps from the device mostly change with each run, and the transform of a kernel costs half a block.
  return waves * seconds * (problem.taps_on_device ? 1 + real(problem.kernels) / 2 / blocks : 1);
}

/// From the least that is worth a transform to the least that holds the whole axis.
std::vector<std::int64_t> block_lengths(const Problem& problem, Axis axis, const Device& device) {
  const std::int64_t taps = problem.kernel[axis];
  if (taps == 1 && axis != x_axis) return {1};
  const std::int64_t shortest = axis == x_axis ? 64 : axis == z_axis || device.info.is_gpu ? 16 : 64;
  const std::int64_t whole = std::max(problem.output[axis] + taps - 1, shortest);
  const std::int64_t growth = device.info.is_gpu ? 2 : 4;  // A CPU compiles slowly, so it gets few shapes.
  std::vector<std::int64_t> lengths;
  for (std::int64_t length = shortest; length < growth * whole && length <= 16384; length *= growth) {
    if (length >= std::min(taps + taps / 4, whole) || (length == 16384 && length >= taps))
      lengths.push_back(length);
  }
  return lengths;
}

void add_recipes(std::vector<Recipe>& recipes, const Problem& problem, const Triple& block,
                 const Device& device) {
  if (!has_room_for_spectra(problem, block_bytes(problem, block), device)) return;
  // One block and the spectrum must fit in any case; a recipe that overdraws for them is the last resort.
  const double overdraft = 2.0 * static_cast<double>(block_bytes(problem, block)) /
                           static_cast<double>(scratch_budget(problem, fft_scratch_images, device));
  for (const std::int64_t planes : {0, 1}) {
    if (planes == 1 && (block[z_axis] == 1 || block[y_axis] == 1)) continue;
    for (std::int64_t values = 16; values <= (device.info.is_gpu ? 32 : 16); values *= 2) {
      const Parameters parameters{{"depth", block[z_axis]},
                                  {"height", block[y_axis]},
                                  {"width", block[x_axis]},
                                  {"planes", planes},
                                  {"values", values}};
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

}  // namespace

std::int64_t block_bytes(const Problem& problem, const Triple& block) {
  return volume(block) * 2 * size_of(problem.sum_type);
}

FftPasses::FftPasses(const Problem& problem, const Parameters& parameters, const Device& device)
    : block{parameters.at("depth"), parameters.at("height"), parameters.at("width")}, step{} {
  const Limits& limits = device.limits;
  for (const Axis axis : {z_axis, y_axis, x_axis}) step[axis] = block[axis] - problem.kernel[axis] + 1;
  const std::int64_t blocks = count_blocks(problem, step);
  const std::int64_t room = std::max<std::int64_t>(
      scratch_budget(problem, fft_scratch_images, device) / block_bytes(problem, block) - 1, 1);
  blocks_per_wave = ceil_div(blocks, ceil_div(blocks, room));

  const auto [depth, height, width] = block;
  const bool planes = parameters.at("planes") != 0;
  const std::int64_t rows = planes ? height : std::clamp<std::int64_t>(2048 / width, 1, height);
  outer = with_best_radix({.real_type = problem.sum_type,
                           .y_bits = ceil_log2(rows),
                           .x_bits = ceil_log2(width),
                           .along_y = planes,
                           .along_x = true},
                          parameters.at("values"), limits);

  const floating::GroupFft columns = strip_fft(problem.sum_type, height, width, parameters, limits);
  if (depth == 1) {
    middle = {{columns, y_axis, true, true}};
    return;
  }
  const MiddlePass product{strip_fft(problem.sum_type, depth, height * width, parameters, limits), z_axis,
                           true, true};
  middle = {product};
  if (!planes && height > 1)
    middle = {{columns, y_axis, true, false}, product, {columns, y_axis, false, true}};
}

Wave::Wave(std::int64_t first, std::int64_t count, const Triple& block, std::int64_t outer_rows)
    : first(first),
      count(count),
      depth(block[z_axis]),
      height(block[y_axis]),
      width(block[x_axis]),
      outer_rows(outer_rows) {}

// Each pass sees only some of the problem, and is shared by problems that differ in the rest.
ProgramSource first_pass_program(Problem problem, const floating::GroupFft& fft, const Limits& limits) {
  problem.output_type = problem.sum_type;
  problem.combination = {};
  ProgramSource program = with_court(with_element_types(fft.program("convolve/fft_first", limits), problem));
  for (const char* unread : {"RULE", "OTHER_COUNT"}) program.integers.erase(unread);
  for (const char* unread : {"FIRST_OTHER", "SECOND_OTHER"}) program.types.erase(unread);
  return program;
}

std::vector<ProgramSource> FftPasses::programs(const Problem& problem, const Limits& limits) const {
  std::vector<ProgramSource> sources{first_pass_program(problem, outer, limits)};
  for (const MiddlePass& pass : middle) {
    const bool divides = pass.forward && pass.inverse && problem.interpolate;
    sources.push_back(with_court(pass.fft.program("convolve/fft_middle", limits)));
    sources.back().integers.insert({{"FORWARD", pass.forward},
                                    {"INVERSE", pass.inverse},
                                    {"ALONG_Z", pass.axis == z_axis},
                                    {"PITCH", block[x_axis] * (pass.axis == z_axis ? block[y_axis] : 1)},
                                    {"STACKED", problem.kernels > 1},
                                    {"INTERPOLATE", divides},
                                    {"OUTPUT_HOLDS_SUMS", divides && output_holds_sums(problem)}});
  }
  Problem stored = problem;
  stored.interpolate = false;
  sources.push_back(with_court(with_element_types(outer.program("convolve/fft_last", limits), stored)));
  for (const char* unread : {"INPUT_IS_REAL", "MAY_BE_NON_FINITE"}) sources.back().integers.erase(unread);
  return sources;
}

std::vector<Recipe> fft_recipes(const Problem& problem, const Device& device) {
  std::vector<Recipe> recipes;
  for (const std::int64_t depth : block_lengths(problem, z_axis, device)) {
    for (const std::int64_t height : block_lengths(problem, y_axis, device)) {
      for (const std::int64_t width : block_lengths(problem, x_axis, device)) {
        add_recipes(recipes, problem, {depth, height, width}, device);
      }
    }
  }
  return recipes;
}

}  // namespace faltung::convolution::gpu
