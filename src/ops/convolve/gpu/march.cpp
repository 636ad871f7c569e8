#include "ops/convolve/gpu/march.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/frame.hpp"
#include "plan/cost_model.hpp"

namespace faltung::convolution::gpu {
namespace {

/// In rows or planes, each of which has an entry in shared memory.
constexpr std::int64_t longest_march = 512;
constexpr std::int64_t other_argument_bytes = sizeof(Frame) + 96;

bool taps_are_arguments(const Problem& problem) { return problem.kernels == 1 && !problem.taps_on_device; }

struct March {
  March(const Problem& problem, TapForm tap_form, const Parameters& parameters, const Device& device)
      : form(tap_form),
        is_volume(problem.kernel[z_axis] > 1),
        axis(is_volume ? z_axis : y_axis),
        taps(volume(with_taps_as(form, problem).kernel)),
        threads(parameters.at("threads")),
        rows(parameters.at("rows")),
        width(parameters.at("width")),
        channels(parameters.at("channels")),
        phase(floor_mod(-problem.lead[x_axis] * channels, 4)),
        slab_width(round_up(phase + width + (problem.kernel[x_axis] - 1) * channels, 4)),
        slab_height(is_volume ? 4 * rows * threads / width + problem.kernel[y_axis] - 1 : rows),
        registers(count_registers(problem)),
        shared_bytes(count_shared_bytes(problem)),
        resident(count_resident(device.limits)),
        step{1, 4 * rows * threads / width, width / channels / 4 * 4} {
    const std::int64_t slots = parameters.at("waves") * resident * device.info.compute_units;
    step[axis] =
        std::max(march_length(problem, step, axis, slots, channels, longest_march), is_volume ? 1 : rows);
    groups = ceil_div(problem.batch, channels) * count_tiles(problem, step);
  }

  [[nodiscard]] std::int64_t count_registers(const Problem& problem) const {
    constexpr std::int64_t uniform_taps = 28;  // So many arguments need no register of a thread's own.
    const std::int64_t ring = 4 * (problem.kernel[axis] - 1) * (is_volume ? rows : 1);
    const std::int64_t fetched = 4 * ceil_div(slab_height * width / 4, threads) + ceil_div(halo(), threads);
    // A volume's whole kernel is read from the arguments anew at each step.
    const std::int64_t held_taps = is_volume && form == TapForm::whole ? 0 : taps;
    const std::int64_t own_taps = taps_are_arguments(problem)
                                      ? std::max<std::int64_t>(held_taps - uniform_taps, 0)
                                      : taps * (problem.kernels > 1 ? channels : 1);
    const std::int64_t line = slab_width - width + 4;
    const std::int64_t addresses = (is_volume ? 48 : 32) + (problem.kernels > 1 ? 8 : 0) +
                                   (size_of(problem.input_type) < 4 ? 16 : 0) +
                                   8 * std::ssize(problem.combination.other_types);
    return round_up((ring + fetched + own_taps + line) * size_of(problem.sum_type) / 4 + addresses, 8);
  }

  [[nodiscard]] std::int64_t count_shared_bytes(const Problem& problem) const {
    constexpr std::int64_t for_interior = 3;
    const std::int64_t entries =
        slab_width + slab_height + longest_march + problem.kernel[axis] + for_interior;
    return slab_height * (slab_width + (is_volume && form == TapForm::lines ? width : 0)) *
               size_of(problem.sum_type) +
           entries * size_of(ElementType::int64);
  }

  /// A unit's registers come in four parts, each of which holds whole warps.
  [[nodiscard]] std::int64_t count_resident(const Limits& limits) const {
    const std::int64_t at_once = 4 * limits.lanes;
    const std::int64_t by_registers = limits.unit_registers / registers / at_once * at_once / threads;
    const std::int64_t by_memory = std::max(limits.shared_bytes, limits.unit_shared_bytes) / shared_bytes;
    return std::max<std::int64_t>(std::min(by_registers, by_memory), 1);
  }

  [[nodiscard]] std::int64_t halo() const { return slab_height * (slab_width - width); }

  TapForm form;
  bool is_volume;
  Axis axis;
  std::int64_t taps, threads, rows, width, channels;
  std::int64_t phase;  ///< Columns before a slab's first sample, so that its body starts on a quad.
  std::int64_t slab_width, slab_height, registers, shared_bytes, resident;
  Triple step;
  std::int64_t groups = 0;
};

ProgramSource program_of(const Problem& problem, const March& march) {
  return with_store({.entry = "convolve/march",
                     .threads = march.threads,
                     .shared_bytes = march.shared_bytes,
                     .resident_groups = march.resident,
                     .integers = {{"KERNEL_DEPTH", problem.kernel[z_axis]},
                                  {"KERNEL_HEIGHT", problem.kernel[y_axis]},
                                  {"KERNEL_WIDTH", problem.kernel[x_axis]},
                                  {"THREADS_ACROSS", march.width / 4},
                                  {"ROWS", march.rows},
                                  {"CHANNELS", march.channels},
                                  {"PHASE", march.phase},
                                  {"LONGEST_MARCH", longest_march},
                                  {"IS_PRODUCT", march.form == TapForm::lines},
                                  {"TAPS_ARE_ARGUMENTS", taps_are_arguments(problem)},
                                  {"SKIPS_ZEROS", problem.skips_zeros},
                                  {"READING", static_cast<int>(problem.reading)}},
                     .types = {{"INPUT", problem.input_type}, {"REAL", problem.sum_type}}},
                    problem);
}

double estimate(const Problem& problem, const March& march, const Device& device) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const std::int64_t length = march.step[march.axis] + problem.kernel[march.axis] - 1;
  const double slabs = real(march.groups * ceil_div(length, march.is_volume ? 1 : march.rows));
  const double loads = slabs * real(march.slab_height * march.slab_width);
  const double along_x = slabs * real(march.slab_height * march.width);
  const double sums = slabs * real(4 * march.rows * march.threads);
  const double along_y = sums * real(march.rows + problem.kernel[y_axis] - 1) / real(march.rows);
  const double line = real(march.slab_width - march.width + 4) / 4;
  const double reads = !march.is_volume               ? along_x * line
                       : march.form == TapForm::lines ? along_x * (line + 1) + along_y
                                                      : along_y * line;
  const double stored = real(problem.batch * volume(problem.output));
  const double read_bytes =
      stored * real(size_of(problem.input_type) * length) / real(march.step[march.axis]);
  const double stored_bytes = stored * real(size_of(problem.output_type));
  // Channels that take turns share their sectors, and so do the stores of rows that start on no quad.
  const double turns = real(problem.channels) / real(march.channels);
  const bool has_quads = turns == 1 && problem.output[x_axis] * march.channels % 4 == 0;
  // A last tile that overhangs the rows takes its samples one by one.
  const std::int64_t across = ceil_div(problem.output[x_axis], march.step[x_axis]);
  const std::int64_t whole_tiles = std::min(problem.input[x_axis] / march.step[x_axis], across);
  const bool reads_quads = turns == 1 && problem.input[x_axis] * march.channels % 4 == 0;
  const double share_of_quads = reads_quads ? real(whole_tiles) / real(across) : 0;
  ProgramSource program = program_of(problem, march);
  // A group loads while it computes, as two groups would that did so in turn.
  program.resident_groups *= 2;
  const double products =
      sums * real(march.taps) +
      (along_x - sums) * (march.form == TapForm::lines ? real(problem.kernel[x_axis]) : 0);
  const double seconds = estimate_seconds(
      {.groups = 1e9,
       .memory_bytes = turns * (read_bytes + stored_bytes),
       .cache_bytes =
           turns * (loads * real(size_of(problem.input_type)) + stored_bytes * (has_quads ? 1 : 4)),
       .local_words = 2 * loads + reads + sums,
       .real_operations = 1.25 * products,
       .other_instructions = loads * (9 - 7 * share_of_quads) + reads / 4 + sums * (has_quads ? 4 : 16) +
                             real(march.threads) * (400 * real(march.groups) + 80 * slabs)},
      program, device);
  // The last wave takes at least half as long as a full one, and no step is quicker than memory answers.
  const double step_seconds = 0.45e-6 + 1.3 * products / slabs * real(size_of(problem.sum_type) / 4) *
                                            device.info.compute_units / device.rates.float32_fmas;
  const double launches = real(problem.batch) / real(items_at_once(problem));
  const double waves = real(march.groups) / launches / real(march.resident * device.info.compute_units);
  const double idle = (std::ceil(waves) - waves) / 2;
  return std::max(seconds * (1 + idle / std::max(waves, 0.5)),
                  launches * (4e-6 + std::ceil(waves) * slabs / real(march.groups) * step_seconds));
}

/// Threads, rows for each, and the tile's width.
std::vector<Triple> tile_shapes(const Problem& problem, TapForm form, const Device& device) {
  if (problem.kernel[z_axis] > 1) {
    if (!device.info.is_gpu) return {{64, 2, 32}};
    if (form == TapForm::whole) return {{256, 4, 128}, {128, 2, 64}, {128, 2, 32}, {256, 1, 64}};
    return {{256, 2, 64}, {256, 1, 64}, {128, 2, 64}, {512, 1, 64}, {512, 2, 128}, {256, 2, 32}};
  }
  if (!device.info.is_gpu) return {{16, 4, 64}};
  return {{128, 4, 512}, {128, 8, 512}, {64, 4, 256}, {64, 8, 256}, {32, 4, 128}};
}

class MarchExecutor final : public Executor {
 public:
  MarchExecutor(const Problem& problem, const March& march, const Accelerator& device)
      : problem_(problem),
        channels_(march.channels),
        geometry_(problem, march.step, device),
        kernel_(device.make_kernel(program_of(problem, march))),
        tap_arguments_(real_bytes(0.0, problem.sum_type)) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    if (taps_are_arguments(problem_)) {
      tap_arguments_ = real_bytes(taps[0], problem_.sum_type);
    } else {
      taps_ = taps.on_device(stream);
    }
  }

  void run(const Operands& operands, Stream stream) override {
    const std::uint32_t pads = problem_.boundary == Boundary::constant ? 1 : 0;
    kernel_->launch(ceil_div(operands.batch, channels_) * geometry_.tiles_per_item(),
                    {operands.input.address, operands.output.address, operands.others[0].address,
                     operands.others[1].address, geometry_.margins(), taps_, geometry_.frame(operands),
                     static_cast<std::uint32_t>(operands.batch), pads, geometry_.fill(), tap_arguments_},
                    stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return geometry_.margins().bytes + taps_.bytes;
  }

 private:
  Problem problem_;
  std::int64_t channels_;
  Geometry geometry_;
  std::unique_ptr<Kernel> kernel_;
  RealBytes tap_arguments_;
  Buffer taps_;
};

}  // namespace

std::int64_t march_length(const Problem& problem, Triple step, Axis axis, std::int64_t slots,
                          std::int64_t channels, std::int64_t longest) {
  step[axis] = problem.output[axis];
  const std::int64_t abreast = ceil_div(items_at_once(problem), channels) * count_tiles(problem, step);
  return ceil_div(step[axis], std::max(slots / abreast, ceil_div(step[axis], longest)));
}

Problem with_taps_as(TapForm form, Problem problem) {
  if (form == TapForm::whole) return problem;
  std::int64_t taps = 0;
  for (const std::int64_t extent : problem.kernel) taps += extent > 1 ? extent : 0;
  problem.kernel = {1, 1, taps};
  return problem;
}

std::vector<Recipe> march_recipes(const Problem& problem, TapForm form, const Device& device) {
  const Limits& limits = device.limits;
  const std::int64_t taps = volume(with_taps_as(form, problem).kernel);
  std::vector<Recipe> recipes;
  if (problem.interpolate || problem.fills_differ ||
      other_argument_bytes + taps * size_of(problem.sum_type) > limits.argument_bytes)
    return recipes;
  // Each channel is filtered by itself only where nothing else fits.
  for (std::int64_t channels = problem.channels; channels > 0 && recipes.empty();
       channels = channels > 1 ? 1 : 0) {
    for (const auto& [threads, rows, width] : tile_shapes(problem, form, device)) {
      for (const std::int64_t waves : {1, 3}) {
        const Parameters parameters{
            {"threads", threads}, {"rows", rows}, {"width", width}, {"channels", channels}, {"waves", waves}};
        const March march(problem, form, parameters, device);
        // Longer code falls out of the instruction cache.
        if (rows * taps > 400 || threads > limits.group_size || march.shared_bytes > limits.shared_bytes ||
            march.registers > std::min(round_up(limits.thread_registers, 8), limits.unit_registers / threads))
          continue;
        recipes.push_back({parameters, estimate(problem, march, device)});
      }
    }
  }
  return recipes;
}

std::unique_ptr<Executor> build_march(const Problem& problem, TapForm form, const Parameters& parameters,
                                      const Device& device) {
  return std::make_unique<MarchExecutor>(problem, March(problem, form, parameters, device),
                                         as_accelerator(device));
}

}  // namespace faltung::convolution::gpu
