#include "ops/convolve/gpu/fft_passes.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/spectral.hpp"

namespace faltung::convolution::gpu {
namespace {

/// The fewest values for each thread that need no more stages than the most would.
floating::GroupFft with_best_radix(floating::GroupFft fft, std::int64_t most_values, const Limits& limits) {
  fft.register_bits = ceil_log2(most_values);
  for (floating::GroupFft fewer = fft; fewer.register_bits > 4;) {
    --fewer.register_bits;
    if ((fewer.stages() == fft.stages() || (fft.segments > 1 && !fft.fits(limits))) && fewer.fits(limits))
      fft = fewer;
  }
  return fft;
}

/// The exponent of the power of two in a length.
std::int64_t even_bits(std::int64_t length) { return std::countr_zero(static_cast<std::uint64_t>(length)); }

std::int64_t floor_log2(std::int64_t value) { return ceil_log2(value + 1) - 1; }

floating::GroupFft strip_fft(ElementType real_type, std::int64_t length, std::int64_t pitch, Axis axis,
                             const Parameters& parameters, const Limits& limits) {
  floating::GroupFft fft{.real_type = real_type,
                         .y_bits = even_bits(length),
                         .along_y = true,
                         .segments = length >> even_bits(length)};
  // More and smaller groups hide each other's loads, but only along y do bands keep their pieces long.
  const std::int64_t widest = axis == y_axis && length >= 512 ? 8 : 16;
  const std::int64_t columns = std::max({std::clamp<std::int64_t>(9216 / length, 4, widest), 2048 / length,
                                         fft.segments > 1 ? 16 * limits.lanes >> fft.y_bits : 0});
  for (fft.x_bits = std::min(floor_log2(columns), even_bits(pitch));; --fft.x_bits) {
    const floating::GroupFft best = with_best_radix(fft, parameters.at("values"), limits);
    if (best.fits(limits) || fft.x_bits == 0) return best;
  }
}

/// See kernels/convolve/parts/plane_layout.cl.
std::int64_t band_bits_of(const floating::GroupFft& strip) {
  constexpr std::int64_t piece_bytes = 512;
  const std::int64_t row_bytes = strip.columns() * 2 * size_of(strip.real_type);
  return std::min(floor_log2(std::max<std::int64_t>(piece_bytes / row_bytes, 1)), strip.y_bits);
}

/// Of whole planes, or of enough rows to fill a group, or a warp with each segment.
floating::GroupFft outer_fft(const Problem& problem, const Triple& block, const Parameters& parameters,
                             const Limits& limits) {
  const auto [depth, height, width] = block;
  floating::GroupFft fft{.real_type = problem.sum_type,
                         .x_bits = even_bits(width),
                         .along_y = parameters.at("planes") != 0,
                         .along_x = true};
  fft.is_twisted =
      parameters.contains("halves") || (parameters.contains("folded") && problem.parts == Parts::real);
  fft.segments = fft.along_y ? height >> even_bits(height) : width >> fft.x_bits;
  const std::int64_t rows =
      std::max<std::int64_t>({2048 / width, fft.segments > 1 ? 16 * limits.lanes >> fft.x_bits : 0, 1});
  if (!parameters.contains("folded"))
    fft.y_bits = std::min(fft.along_y ? height : floor_log2(rows), even_bits(height));
  return with_best_radix(fft, parameters.at("values"), limits);
}

bool is_flat(const Problem& problem) {
  return problem.input[z_axis] == 1 && problem.output[z_axis] == 1 && problem.kernel[z_axis] == 1;
}

/// The step along y with which blocks can borrow rows, or 0. It is a whole number of the outer passes' rows
/// and of bands.
std::int64_t step_to_borrow(const Problem& problem, const FftPasses& passes) {
  const std::int64_t unit = std::max(passes.outer.rows(), power_of_two(passes.band_bits));
  Triple step = passes.step;
  step[y_axis] = step[y_axis] / unit * unit;
  const std::int64_t outputs = problem.output[y_axis];
  const bool gains = passes.row_step == 0 && may_borrow(problem, passes.block, step) &&
                     ceil_div(outputs, step[y_axis]) == ceil_div(outputs, passes.step[y_axis]);
  return gains ? step[y_axis] : 0;
}

}  // namespace

bool may_borrow(const Problem& problem, const Triple& block, const Triple& step) {
  // Each block must lie right above another one.
  const bool has_columns =
      problem.parts == Parts::as_pair || ceil_div(problem.output[x_axis], step[x_axis]) % 2 == 0;
  return is_flat(problem) && problem.kernel[y_axis] > 1 && problem.bank == 1 && has_columns &&
         2 * step[y_axis] > block[y_axis] && step[y_axis] < problem.output[y_axis];
}

std::int64_t block_bytes(const Problem& problem, const Triple& block) {
  return volume(block) * 2 * size_of(problem.sum_type);
}

std::int64_t fft_scratch_budget(const Problem& problem, const Device& device) {
  constexpr double images = 2.4;
  // A large kernel needs blocks that are large beside the image.
  double padding = problem.parts == Parts::as_pair ? 2 : 1;
  for (const Axis axis : {z_axis, y_axis, x_axis})
    padding *= 1 + static_cast<double>(problem.kernel[axis] - 1) / static_cast<double>(problem.output[axis]);
  return scratch_budget(problem, images * padding, device);
}

std::int64_t step_along(const Problem& problem, Axis axis, std::int64_t length) {
  const std::int64_t outputs = problem.output[axis];
  const std::int64_t reach = problem.kernel[axis] - 1;
  const std::int64_t lead = problem.lead[axis];
  const bool wraps = pads_with_zeros(problem) &&
                     length >= std::max({lead + problem.input[axis], outputs + reach - lead, reach + 1});
  return std::max(length - reach, wraps ? outputs : 0);
}

std::int64_t rows_of_outputs(const Problem& problem, std::int64_t height, std::int64_t row_step) {
  const std::int64_t lead = problem.lead[x_axis];
  const std::int64_t outputs = ceil_div(problem.output[x_axis], row_step);
  const std::int64_t taps = ceil_div(problem.kernel[x_axis], row_step);
  const bool wraps =
      pads_with_zeros(problem) && height >= std::max({ceil_div(lead + problem.input[x_axis], row_step),
                                                      outputs + taps - lead / row_step, outputs, taps});
  return std::max(height - taps + 1, wraps ? outputs : 0);
}

std::int64_t items_of_run(const Problem& problem) {
  return problem.channels > 1 && problem.kernels == 1 ? problem.channels : problem.batch;
}

std::int64_t FftPasses::count_blocks(const Problem& problem) const {
  return row_step > 0 ? count_tiles(problem, step) : count_pairs(problem, step);
}

void FftPasses::fit_waves(const Problem& problem, std::int64_t blocks) {
  const auto evened = [](std::int64_t count, std::int64_t most) {
    return ceil_div(count, ceil_div(count, std::max<std::int64_t>(most, 1)));
  };
  const std::int64_t round = problem.channels * problem.bank;
  const std::int64_t places = ceil_div(items_of_run(problem), round) * count_blocks(problem);
  const bool is_bank = problem.bank > 1;
  places_per_wave = evened(places, blocks / (is_bank ? round + 1 : round));
  blocks_per_wave = places_per_wave * round;
  if (is_bank && blocks <= round) blocks_per_wave = evened(round, blocks - 1);
}

FftPasses::FftPasses(const Problem& problem, const Parameters& parameters, const Device& device)
    : block{parameters.at("depth"), parameters.at("height"), parameters.at("width")}, step{} {
  const Limits& limits = device.limits;
  const auto [depth, height, width] = block;
  if (parameters.contains("folded")) {
    row_step = row_step_of(problem, width);
    kept = {1, rows_of_outputs(problem, height, row_step), row_step};
    step = {1, 1, volume(kept)};
  } else {
    for (const Axis axis : {z_axis, y_axis, x_axis})
      kept[axis] = step[axis] = step_along(problem, axis, block[axis]);
  }
  if (parameters.contains("halves")) kept[x_axis] = step[x_axis] = width;
  fit_waves(problem, fft_scratch_budget(problem, device) / block_bytes(problem, block) - 1);
  outer = outer_fft(problem, block, parameters, limits);

  const floating::GroupFft columns = strip_fft(problem.sum_type, height, width, y_axis, parameters, limits);
  if (!outer.along_y && height > 1) band_bits = band_bits_of(columns);
  if (depth == 1) {
    const std::int64_t shorter = step_to_borrow(problem, *this);
    borrows = shorter > 0;
    if (borrows) kept[y_axis] = step[y_axis] = shorter;
    middle = {{columns, y_axis, true, true}};
    return;
  }
  const MiddlePass product{strip_fft(problem.sum_type, depth, height * width, z_axis, parameters, limits),
                           z_axis, true, true};
  middle = {product};
  if (!outer.along_y && height > 1)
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
  program.integers["TWISTED"] = static_cast<int>(fft.is_twisted);
  program.integers["ROW_STEP"] = program.integers["GATED"] = 0;
  for (const char* unused :
       {"CHANNELS", "BANK", "BAND_BITS", "STRIP_BITS", "IN_QUADS", "CLOSES_GATE", "BORROWS"})
    program.integers[unused] = 0;
  program.integers["FLAT"] = static_cast<int>(is_flat(problem));
  program.integers["UNPAIRED"] = program.integers["PARTS"] = std::exchange(program.integers["COMPLEX"], 0);
  return program;
}

std::vector<ProgramSource> FftPasses::programs(const Problem& problem, const Limits& limits) const {
  std::vector<ProgramSource> sources{first_pass_program(problem, outer, limits)};
  for (const MiddlePass& pass : middle) {
    const bool divides = pass.forward && pass.inverse && problem.interpolate;
    sources.push_back(with_court(pass.fft.program("convolve/fft_middle", limits)));
    sources.back().integers.insert({{"FORWARD", pass.forward},
                                    {"BAND_BITS", pass.axis == y_axis ? band_bits : 0},
                                    {"BANK", pass.inverse && problem.bank > 1},
                                    {"INVERSE", pass.inverse},
                                    {"ALONG_Z", pass.axis == z_axis},
                                    {"PITCH", block[x_axis] * (pass.axis == z_axis ? block[y_axis] : 1)},
                                    {"STACKED", problem.kernels > 1},
                                    {"COMPLEX", problem.parts == Parts::as_pair},
                                    {"JUDGED", problem.is_judged},
                                    {"TWISTED", false},
                                    {"INTERPOLATE", divides},
                                    {"OUTPUT_HOLDS_SUMS", divides && output_holds_sums(problem)}});
  }
  Problem stored = problem;
  stored.interpolate = false;
  sources.push_back(with_court(with_element_types(outer.program("convolve/fft_last", limits), stored)));
  for (const char* unread : {"INPUT_IS_REAL", "MAY_BE_NON_FINITE"}) sources.back().integers.erase(unread);
  sources.back().integers["TWISTED"] = static_cast<int>(outer.is_twisted);
  sources.back().integers["BANK"] = static_cast<int>(problem.bank > 1);
  // These stores hold the elements of their other arrays for eight outputs at once.
  if (problem.combination.rule == Rule::ratio || problem.combination.rule == Rule::update)
    sources.back().resident_groups = std::max<std::int64_t>(sources.back().resident_groups * 3 / 4, 1);
  sources.front().integers["CLOSES_GATE"] = static_cast<int>(attempt == Attempt::first);
  for (ProgramSource* source : {&sources.front(), &sources.back()}) {
    source->integers["IN_QUADS"] = static_cast<int>(problem.sum_type == ElementType::float32 &&
                                                    (band_bits == 0 || middle.front().fft.x_bits > 0));
    source->integers["BAND_BITS"] = band_bits;
    source->integers["STRIP_BITS"] = band_bits > 0 ? middle.front().fft.x_bits : 0;
  }
  for (ProgramSource& source : sources) {
    source.integers["ROW_STEP"] = row_step;
    source.integers["UNPAIRED"] |= static_cast<int>(row_step > 0 && problem.parts == Parts::real);
    source.integers["CHANNELS"] = static_cast<int>(problem.channels > 1);
    source.integers["FLAT"] = static_cast<int>(is_flat(problem));
    source.integers["BORROWS"] = static_cast<int>(borrows);
    source.integers["GATED"] = static_cast<int>(attempt == Attempt::second);
    source.may_start_early = true;
  }
  return sources;
}

}  // namespace faltung::convolution::gpu
