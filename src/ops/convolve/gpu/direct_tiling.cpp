#include "ops/convolve/gpu/direct_tiling.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/spectral.hpp"
#include "plan/cost_model.hpp"

namespace faltung::convolution::gpu {
namespace {

/// A running sum of this many equal terms stays within half of the error bound.
constexpr std::int64_t most_terms = 256;
constexpr std::int64_t other_argument_bytes = sizeof(Frame) + 96;

/// A single patch that is not an argument takes this many registers at most.
constexpr std::int64_t most_tap_registers = 84;

bool may_be_arguments(const Problem& problem) { return problem.kernels == 1 && !problem.taps_on_device; }

std::int64_t tap_registers(const Problem& problem) {
  return may_be_arguments(problem) ? 0 : volume(problem.kernel) * size_of(problem.sum_type) / 4;
}

struct Tiling {
  Tiling(const Problem& problem, const Parameters& parameters)
      : threads(parameters.at("threads")),
        rows(parameters.at("rows")),
        width(parameters.at("width")),
        height(4 * rows * threads / width),
        is_one_patch(parameters.at("patch") == 0) {
    const auto [depth, kernel_height, kernel_width] = problem.kernel;
    if (is_one_patch) {
      patch_height = kernel_height;
      patch_width = chunk_width = kernel_width;
      phase = floor_mod(-problem.lead[x_axis], 4);
      return;
    }
    patch_width = std::min<std::int64_t>(kernel_width, 4);
    patch_height = ceil_div(kernel_height, ceil_div(kernel_height, parameters.at("patch") / patch_width));
    const std::int64_t widest =
        std::min(most_terms / patch_height / 4 * 4, std::max<std::int64_t>(width / 4, 32));
    chunk_width =
        std::min(round_up(ceil_div(kernel_width, ceil_div(kernel_width, widest)), patch_width), kernel_width);
  }

  [[nodiscard]] std::int64_t shared_elements() const {
    return (height + patch_height - 1) * round_up(phase + width + chunk_width - 1, 4);
  }

  std::int64_t threads, rows, width, height;
  bool is_one_patch;
  std::int64_t patch_height = 0;
  std::int64_t patch_width = 0;
  std::int64_t chunk_width = 0;
  std::int64_t phase = 0;  ///< Columns loaded before the first sample, so that loads start on a quad.
};

double estimate(const Problem& problem, const Tiling& tiling, const ProgramSource& program,
                const Device& device) {
  const auto groups =
      static_cast<double>(problem.batch * count_tiles(problem, {1, tiling.height, tiling.width}));
  const double outputs = groups * static_cast<double>(tiling.height * tiling.width);
  const std::int64_t bands = problem.kernel[z_axis] * ceil_div(problem.kernel[y_axis], tiling.patch_height);
  const auto chunks = static_cast<double>(bands * ceil_div(problem.kernel[x_axis], tiling.chunk_width));
  const auto patches = static_cast<double>(bands * ceil_div(problem.kernel[x_axis], tiling.patch_width));
  const double loads = groups * chunks * static_cast<double>(tiling.shared_elements());
  const double reads = outputs * patches / static_cast<double>(4 * tiling.rows) *
                       static_cast<double>((tiling.rows + tiling.patch_height - 1) *
                                           round_up(tiling.phase + tiling.patch_width + 3, 4));
  const auto stored = static_cast<double>(problem.batch * volume(problem.output));
  const auto input_size = static_cast<double>(size_of(problem.input_type));
  const auto output_size = static_cast<double>(size_of(problem.output_type));
  // Each interleaved channel moves the sectors of all, one element at a time.
  const auto channels = static_cast<double>(problem.channels);
  const double singles = problem.channels > 1 ? 4 * (loads + outputs) : 0;
  const double conversions = outputs * ((input_size < 4 ? 4 : 0) + (output_size < 4 ? 5 : 0));
  // These factors are fitted to an H100. A narrow tile of a wide image wastes much of its margins' sectors.
  const bool is_narrow = tiling.width < 64 && problem.output[x_axis] >= 2048;
  const double slowness = 1 + 0.4 * share_at_edge(problem, {1, tiling.height, tiling.width}) +
                          (is_narrow ? 0.08 : 0) + (volume(problem.kernel) > 60 ? 0.13 : 0) +
                          (tiling.is_one_patch ? 0 : 0.1) +
                          (tiling.is_one_patch && volume(problem.kernel) > 128 ? 0.2 : 0) +
                          (problem.kernel[z_axis] > 1 ? 0.3 : 0);
  // However few the groups, each loads and sums one chunk after another.
  const bool has_margins = problem.output[x_axis] + problem.kernel[x_axis] - 1 > problem.input[x_axis];
  const double latency = 3e-6 + chunks * (has_margins ? 2.5e-6 : 1.5e-6) +
                         5e-9 * static_cast<double>(tiling.rows * volume(problem.kernel));
  return std::max(
      latency,
      slowness * estimate_seconds({.groups = 2 * groups,  // Its last wave is short.
                                   .memory_bytes = channels * stored * (input_size + output_size),
                                   .cache_bytes = channels * (loads * input_size + stored * output_size),
                                   .local_words = 2 * loads + reads + outputs,
                                   .real_operations = outputs * static_cast<double>(volume(problem.kernel)),
                                   .other_instructions = loads * (tiling.is_one_patch ? 2 : 5) + reads / 4 +
                                                         5 * outputs * chunks + singles + conversions},
                                  program, device));
}

Triple tile_of(const ProgramSource& program) {
  const std::int64_t across = program.integers.at("THREADS_ACROSS");
  return {1, program.integers.at("ROWS") * program.threads / across, 4 * across};
}

/// Threads, rows for each, and the tile's width.
std::vector<Triple> tile_shapes(const Problem& problem, const Device& device) {
  if (problem.output[y_axis] < 4 && problem.output[x_axis] > 128) return {{128, 1, 512}, {64, 1, 256}};
  if (!device.info.is_gpu || problem.output[x_axis] <= 32) return {{64, 4, 32}};
  return {{256, 4, 128}, {128, 4, 128}, {128, 8, 128}, {256, 8, 128},
          {128, 8, 256}, {64, 8, 128},  {128, 4, 64},  {64, 4, 32}};
}

}  // namespace

ProgramSource direct_program(std::string entry, const Problem& problem, const Parameters& parameters,
                             const Limits& limits) {
  const Tiling tiling(problem, parameters);
  const std::int64_t words = size_of(problem.sum_type) / 4;
  const std::int64_t weights = problem.interpolate ? 4 * tiling.rows : 0;
  const std::int64_t registers = std::min<std::int64_t>(
      tiling.is_one_patch ? words * ((tiling.rows > 4 ? 64 : 48) + weights) + tap_registers(problem)
                          : words * 128,
      limits.thread_registers);
  const ProgramSource program{
      .entry = std::move(entry),
      .threads = tiling.threads,
      // To interpolate, a word follows the tile.
      .shared_bytes = (tiling.shared_elements() + (problem.interpolate ? 1 : 0)) * size_of(problem.sum_type),
      .resident_groups = std::max<std::int64_t>(limits.unit_registers / registers / tiling.threads, 1),
      .integers = {{"KERNEL_DEPTH", problem.kernel[z_axis]},
                   {"KERNEL_HEIGHT", problem.kernel[y_axis]},
                   {"KERNEL_WIDTH", problem.kernel[x_axis]},
                   {"THREADS_ACROSS", tiling.width / 4},
                   {"ROWS", tiling.rows},
                   {"PATCH_HEIGHT", tiling.patch_height},
                   {"PATCH_WIDTH", tiling.patch_width},
                   {"CHUNK_WIDTH", tiling.chunk_width},
                   {"PHASE", tiling.phase},
                   {"IS_ONE_PATCH", tiling.is_one_patch},
                   {"TAPS_ARE_ARGUMENTS", tiling.is_one_patch && may_be_arguments(problem)},
                   {"FILLS_DIFFER", problem.fills_differ},
                   {"SKIPS_ZEROS", problem.skips_zeros},
                   {"MOST_TERMS", most_terms},
                   {"INTERPOLATE", problem.interpolate},
                   {"READING", static_cast<int>(problem.reading)}},
      .types = {{"INPUT", problem.input_type}, {"REAL", problem.sum_type}}};
  return with_store(program, problem);
}

std::vector<Recipe> direct_recipes(const Problem& problem, const Device& device) {
  const std::int64_t taps = volume(problem.kernel);
  const bool may_be_one_patch =
      problem.kernel[z_axis] == 1 && taps <= most_terms && problem.kernel[x_axis] <= 64 &&
      tap_registers(problem) <= most_tap_registers &&
      taps * size_of(problem.sum_type) + other_argument_bytes <= device.limits.argument_bytes;
  std::vector<Recipe> recipes;
  for (const auto& [threads, rows, width] : tile_shapes(problem, device)) {
    for (const std::int64_t patch : {0, 32, 64}) {
      // Unrolling more than this takes seconds to compile.
      if (patch == 0 ? !may_be_one_patch || rows * taps > 1024 : rows * patch > 256) continue;
      if (patch != 0 && may_be_one_patch && taps <= 81 && problem.kernel[y_axis] <= 16) continue;
      const Parameters parameters{{"threads", threads}, {"rows", rows}, {"width", width}, {"patch", patch}};
      const ProgramSource program = direct_program("convolve/direct", problem, parameters, device.limits);
      if (threads > device.limits.group_size || program.shared_bytes > device.limits.shared_bytes) continue;
      recipes.push_back({parameters, estimate(problem, Tiling(problem, parameters), program, device)});
    }
  }
  return recipes;
}

DirectLaunch::DirectLaunch(const ProgramSource& program, const Problem& problem, const Accelerator& device)
    : problem_(problem),
      geometry_(problem, tile_of(program), device),
      taps_are_arguments_(program.integers.at("TAPS_ARE_ARGUMENTS") != 0),
      tap_arguments_(real_bytes(0.0, problem.sum_type)),
      tap_sum_(tap_arguments_),
      fill_(geometry_.fill()) {
  const auto& constants = program.integers;
  const bool is_cut = constants.at("IS_ONE_PATCH") == 0;
  kernel_ =
      std::move(make_kernels({program},
                             is_cut ? std::vector{CutTaps::program(problem), Post::program(device.limits)}
                                    : std::vector<ProgramSource>(),
                             device)
                    .front());
  if (is_cut)
    patches_.emplace(
        problem, Pieces(problem.kernel, {1, constants.at("PATCH_HEIGHT"), constants.at("PATCH_WIDTH")}, 4),
        device);
}

void DirectLaunch::set_taps(const TapStack& taps, Stream stream) {
  if (!taps_are_arguments_) {
    taps_ = taps.on_device(stream);
    if (patches_) patches_->copy(taps_, stream);
    return;
  }
  tap_arguments_ = real_bytes(taps[0], problem_.sum_type);
  tap_arguments_.resize(round_up(std::ssize(taps[0]), 4) * size_of(problem_.sum_type));
  tap_sum_ = real_bytes(sum_of(taps[0]), problem_.sum_type);
  if (problem_.fills_differ) fill_ = real_bytes(taps.fill(0), problem_.sum_type);
}

void DirectLaunch::operator()(Argument source, std::int64_t offset, const Operands& operands, Stream stream) {
  Operands in_source = operands;
  in_source.input.address.offset = offset;
  kernel_->launch(operands.batch * geometry_.tiles_per_item(),
                  {source, operands.output.address, operands.others[0].address, operands.others[1].address,
                   geometry_.margins(), taps_, patches_ ? patches_->values().address : Address{},
                   geometry_.frame(in_source), fill_, tap_sum_, tap_arguments_},
                  stream);
}

}  // namespace faltung::convolution::gpu
