#include "ops/convolve/gpu/box.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/frame.hpp"
#include "plan/cost_model.hpp"

namespace faltung::convolution::gpu {
namespace {

/// The samples of one thread, and so the fewest taps.
constexpr std::int64_t run = 16;
/// A running sum of 256 equal totals stays within half of the error bound.
constexpr std::int64_t most_taps = 256 * run;

struct BoxTile {
  BoxTile(const Problem& problem, const Parameters& parameters)
      : axis(problem.kernel[x_axis] > 1 ? x_axis : y_axis),
        threads(parameters.at("threads")),
        lanes(parameters.at("lanes")),
        step{1, lanes, lanes} {
    step[axis] = (threads / lanes * run - problem.kernel[axis] + 1) / run * run;
  }

  Axis axis;
  std::int64_t threads, lanes;
  Triple step;
};

ProgramSource program_of(const Problem& problem, const BoxTile& tile, const Limits& limits) {
  const std::int64_t size = size_of(problem.sum_type);
  const std::int64_t shared_bytes = tile.threads * (run + 1) * size;
  const std::int64_t registers = 32 + run * std::max(size, size_of(problem.input_type)) / 4 +
                                 16 * std::ssize(problem.combination.other_types);
  const std::int64_t resident =
      std::min(limits.unit_registers / registers / tile.threads,
               std::max(limits.shared_bytes, limits.unit_shared_bytes) / shared_bytes);
  return with_store({.entry = "convolve/box",
                     .threads = tile.threads,
                     .shared_bytes = shared_bytes,
                     .resident_groups = std::max<std::int64_t>(resident, 1),
                     .integers = {{"ALONG_X", tile.axis == x_axis},
                                  {"LANES", tile.lanes},
                                  {"RUN", run},
                                  {"FILLS_DIFFER", problem.fills_differ},
                                  {"READING", static_cast<int>(problem.reading)}},
                     .types = {{"INPUT", problem.input_type}, {"REAL", problem.sum_type}}},
                    problem);
}

/// Fitted to an H100. The times of other direct sums say nothing about it.
double estimate(const Problem& problem, const BoxTile& tile, const ProgramSource& program,
                const Device& device) {
  constexpr double line_bytes = 64;  // Shorter pieces of a row waste some of what memory moves.
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const double groups = real(problem.batch * count_tiles(problem, tile.step));
  const double loads = groups * real(tile.threads * run);
  const double stored = real(problem.batch * volume(problem.output));
  const double later = stored * (1 + real(problem.kernel[tile.axis] / run + run / 2) / run);
  const double input_size = real(problem.channels * size_of(problem.input_type));
  const double output_size = real(problem.channels * size_of(problem.output_type));
  const double waste =
      tile.axis == x_axis ? 1 : std::max(std::sqrt(line_bytes / (real(tile.lanes) * input_size)), 1.0);
  return estimate_seconds({.groups = groups,
                           .memory_bytes = waste * stored * (input_size + output_size),
                           .cache_bytes = waste * (loads * input_size + stored * output_size),
                           .local_words = 5 * loads + later + stored,
                           .real_operations = 2 * loads + later + stored,
                           .other_instructions = 50 * loads + 8 * later},
                          program, device);
}

/// Threads and lanes.
std::vector<std::array<std::int64_t, 2>> tile_shapes(bool is_along_x, const Device& device) {
  if (!device.info.is_gpu) return {{64, 4}, {64, 1}, {512, 1}};
  if (is_along_x) return {{256, 16}, {256, 8}, {256, 4}, {256, 2}, {256, 1}, {512, 1}};
  return {{256, 16}, {512, 16}, {512, 8}, {1024, 8}, {1024, 4}};
}

class BoxExecutor final : public Executor {
 public:
  BoxExecutor(const Problem& problem, const BoxTile& tile, const Accelerator& device)
      : geometry_(problem, tile.step, device),
        kernel_(device.make_kernel(program_of(problem, tile, device.limits))) {}

  void set_taps(const TapStack& taps, Stream stream) override { taps_ = taps.on_device(stream); }

  void run(const Operands& operands, Stream stream) override {
    kernel_->launch(
        operands.batch * geometry_.tiles_per_item(),
        {operands.input.address, operands.output.address, operands.others[0].address,
         operands.others[1].address, geometry_.margins(), taps_, geometry_.frame(operands), geometry_.fill()},
        stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return geometry_.margins().bytes + taps_.bytes;
  }

 private:
  Geometry geometry_;
  std::unique_ptr<Kernel> kernel_;
  Buffer taps_;
};

}  // namespace

std::vector<Recipe> box_recipes(const Problem& problem, const Device& device) {
  const std::int64_t taps = std::max(problem.kernel[y_axis], problem.kernel[x_axis]);
  std::vector<Recipe> recipes;
  if (!problem.is_box || problem.interpolate || taps != volume(problem.kernel) || taps < run ||
      taps > most_taps)
    return recipes;
  for (const auto& [threads, lanes] : tile_shapes(problem.kernel[x_axis] > 1, device)) {
    const Parameters parameters{{"threads", threads}, {"lanes", lanes}};
    const BoxTile tile(problem, parameters);
    const ProgramSource program = program_of(problem, tile, device.limits);
    if (tile.step[tile.axis] > 0 && threads <= device.limits.group_size &&
        program.shared_bytes <= device.limits.shared_bytes)
      recipes.push_back({parameters, estimate(problem, tile, program, device), Basis::tuning});
  }
  return recipes;
}

std::unique_ptr<Executor> build_box(const Problem& problem, const Parameters& parameters,
                                    const Device& device) {
  return std::make_unique<BoxExecutor>(problem, BoxTile(problem, parameters), as_accelerator(device));
}

}  // namespace faltung::convolution::gpu
