// A kernel that is an outer product of lines runs as one pass along each axis, through scratch images of the
// sum type. Each pass is a problem of its own, for which the planner picks the recipe. A constant boundary
// stays constant: a later pass sees the fill value as the earlier ones would have filtered it. On a GPU,
// one march may take the place of the first two passes, or of all three.

#include <deque>

#include "ops/convolve/cpu/one_pass.hpp"
#include "ops/convolve/cpu/reading.hpp"
#include "ops/convolve/cpu/separable_interpolation.hpp"
#include "ops/convolve/factors.hpp"
#include "ops/convolve/gpu/march.hpp"
#include "ops/convolve/solver.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {
namespace {

struct LinePass {
  Axis axis;
  bool may_transform;
  Problem problem;               ///< With z and y swapped for the pass along z, since solvers tile y and x.
  Triple output;                 ///< Not swapped.
  std::vector<Axis> fused = {};  ///< The axes before `axis` that a march filters too.
};

void swap_z_and_y(Triple& values) { std::swap(values[z_axis], values[y_axis]); }

std::vector<LinePass> passes_of(const Problem& whole) {
  std::vector<LinePass> passes;
  Triple extents = whole.input;
  for (const Axis axis : {x_axis, y_axis, z_axis}) {
    if (whole.kernel[axis] == 1) continue;
    Problem problem{.input = extents,
                    .batch = whole.batch,
                    .kernels = whole.kernels,
                    .bank = passes.empty() ? whole.bank : 1,
                    .boundary = whole.boundary,
                    .fill = passes.empty() ? whole.fill : 0,
                    .input_type = passes.empty() ? whole.input_type : whole.sum_type,
                    .output_type = whole.sum_type,
                    .sum_type = whole.sum_type,
                    .is_box = whole.is_box,
                    .fills_differ = !passes.empty() && whole.boundary == Boundary::constant &&
                                    read_as(whole.reading, whole.fill) != 0,
                    .is_judged = whole.is_judged,
                    .reading = passes.empty() ? whole.reading : Reading::samples,
                    .tolerance_share = whole.tolerance_share};
    extents[axis] = whole.output[axis];
    problem.output = extents;
    problem.kernel[axis] = whole.kernel[axis];
    problem.lead[axis] = whole.lead[axis];
    if (axis == z_axis) {
      for (Triple* values : {&problem.input, &problem.output, &problem.kernel, &problem.lead})
        swap_z_and_y(*values);
    }
    // Weights must be right however small they are.
    const bool may_transform = passes.empty() && whole.reading == Reading::samples && !whole.interpolate;
    passes.push_back({axis, may_transform, problem, extents});
  }
  passes.back().problem.output_type = whole.output_type;
  passes.back().problem.combination = whole.combination;
  return passes;
}

/// The passes, of which the first `count` are one march.
std::vector<LinePass> fused_passes_of(const Problem& whole, std::int64_t count) {
  std::vector<LinePass> passes = passes_of(whole);
  if (count < 2) return passes;
  LinePass& march = passes.at(count - 1);
  for (std::int64_t index = 0; index < count - 1; ++index) march.fused.push_back(passes[index].axis);
  march.problem = whole;
  march.problem.interpolate = false;
  if (count < std::ssize(passes)) {
    march.problem.output = march.output;
    march.problem.kernel[z_axis] = 1;
    march.problem.lead[z_axis] = 0;
    march.problem.output_type = whole.sum_type;
    march.problem.combination = {};
  }
  passes.erase(passes.begin(), passes.begin() + count - 1);
  return passes;
}

/// Only one pass may transform, since each could use up a pixel's tolerance.
Candidate best_for(const LinePass& pass, const Device& device) {
  return planner.rank(pass.problem, device, pass.may_transform ? "auto" : "direct", Effort::estimate).front();
}

std::unique_ptr<Executor> build_pass(const LinePass& pass, const Device& device) {
  if (device.memory == Memory::host && pass.problem.reading != Reading::samples)
    return cpu::build_reading(pass.problem);
  return planner.build(best_for(pass, device), pass.problem, device);
}

class SeparableExecutor final : public Executor {
 public:
  SeparableExecutor(const Problem& whole, const Parameters& parameters, const Device& device)
      : whole_(whole),
        passes_(fused_passes_of(whole, gpu::is_march(parameters) ? parameters.at("axes") : 1)) {
    for (const LinePass& pass : passes_) {
      lines_.emplace_back(gpu::with_taps_as(gpu::TapForm::lines, pass.problem), device);
      executors_.push_back(pass.fused.empty()
                               ? build_pass(pass, device)
                               : gpu::build_march(pass.problem, gpu::TapForm::lines, parameters, device));
      if (&pass == &passes_.back()) break;
      scratch_.push_back(allocate_on(device, whole.batch * volume(pass.output) * size_of(whole.sum_type)));
    }
  }

  /// Weights are summed as shares of the kernel's sum.
  void set_taps(const TapStack& taps, Stream stream) override {
    std::vector<std::vector<double>> lines(passes_.size());
    std::vector<std::vector<double>> fills(passes_.size());
    for (std::int64_t kernel = 0; kernel < whole_.kernels; ++kernel) {
      Factors factors = taps.factors(kernel);
      const double divisor = whole_.reading == Reading::weights ? sum_of(factors) : 1;
      const double gain = (whole_.kernel[z_axis] == 1 ? factors[z_axis].front() : 1) / divisor;
      for (double& tap : factors[passes_.back().axis]) tap *= gain;
      double fill = read_as(whole_.reading, whole_.fill);
      for (std::size_t index = 0; index < passes_.size(); ++index) {
        fills[index].push_back(fill);
        const auto append = [&](const std::vector<double>& line) {
          lines[index].insert(lines[index].end(), line.begin(), line.end());
          fill *= sum_of(line);
        };
        for (const Axis axis : passes_[index].fused) append(factors[axis]);
        append(factors[passes_[index].axis]);
      }
    }
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      lines_[index].assign(lines[index], fills[index]);
      executors_[index]->set_taps(lines_[index], stream);
    }
  }

  void run(const Operands& whole, Stream stream) override {
    Operand input = whole.input;
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      const LinePass& pass = passes_[index];
      const Operand output = index < scratch_.size()
                                 ? dense_operand(scratch_[index].address, pass.output, pass.problem.sum_type)
                                 : whole.output;
      Operands operands{
          std::exchange(input, output), output, whole.batch, whole.stack, whole.others, whole.constants};
      if (pass.axis == z_axis && pass.fused.empty()) {
        swap_z_and_y(operands.input.strides);
        swap_z_and_y(operands.output.strides);
        for (Operand& other : operands.others) swap_z_and_y(other.strides);
      }
      executors_[index]->run(operands, stream);
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const auto& executor : executors_) bytes += executor->scratch_bytes();
    for (const Buffer& buffer : scratch_) bytes += buffer.bytes;
    return bytes;
  }

 private:
  Problem whole_;
  std::vector<LinePass> passes_;
  std::deque<TapStack> lines_;
  std::vector<std::unique_ptr<Executor>> executors_;
  std::vector<Buffer> scratch_;
};

/// Interpolates by two runs of the passes. The first sums the weights into an image, and the second sums the
/// values and divides by that image as it stores. Gaps are kept by a weight of NaN.
class QuotientExecutor final : public Executor {
 public:
  QuotientExecutor(const Problem& whole, const Parameters& parameters, const Device& device)
      : image_(allocate_on(device, whole.batch * volume(whole.output) * size_of(whole.sum_type))),
        in_image_(dense_operand(image_.address, whole.output, whole.sum_type)),
        weights_(run_of(whole, Reading::weights, whole.sum_type, whole.combination), parameters, device),
        values_(run_of(whole, Reading::values, whole.output_type, {Rule::divide, {whole.sum_type}}),
                parameters, device) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    weights_.set_taps(taps, stream);
    values_.set_taps(taps, stream);
  }

  void run(const Operands& whole, Stream stream) override {
    weights_.run({whole.input, in_image_, whole.batch, whole.stack, whole.others}, stream);
    values_.run({whole.input, whole.output, whole.batch, whole.stack, {in_image_}}, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return image_.bytes + weights_.scratch_bytes() + values_.scratch_bytes();
  }

 private:
  static Problem run_of(Problem problem, Reading reading, ElementType output_type,
                        const Combination& combination) {
    problem.interpolate = false;
    problem.reading = reading;
    problem.output_type = output_type;
    problem.combination = combination;
    return problem;
  }

  Buffer image_;
  Operand in_image_;
  SeparableExecutor weights_;
  SeparableExecutor values_;
};

/// A GPU keeps a whole image of weights. The CPU sums weights only for tiles with gaps, unless the kernel is
/// too large for a tile to hold its windows.
bool sums_twice(const Problem& problem, const Device& device) {
  return problem.interpolate && (device.memory != Memory::host || problem.is_only_factors);
}

bool has_room_for_scratch(const Problem& problem, const Device& device) {
  if (problem.is_only_factors) return true;  // No other method could serve in less.
  const std::int64_t bytes =
      problem.batch * std::max(volume(problem.input), volume(problem.output)) * size_of(problem.sum_type);
  const bool is_past_limit = device.memory != Memory::host && bytes > device.limits.allocation_bytes;
  return !is_past_limit && bytes <= device.info.memory_bytes / (sums_twice(problem, device) ? 24 : 8);
}

/// The recipes that start with a march.
std::vector<Recipe> marches(const Problem& problem, const Device& device) {
  if (device.memory == Memory::host) return {};
  std::vector<Recipe> found;
  for (std::int64_t axes = std::ssize(passes_of(problem)); axes >= 2; --axes) {
    const std::vector<LinePass> passes = fused_passes_of(problem, axes);
    if ((passes.size() > 1 || problem.interpolate) && !has_room_for_scratch(problem, device)) break;
    std::vector<Recipe> recipes = gpu::march_recipes(passes.front().problem, gpu::TapForm::lines, device);
    const double rest = passes.size() > 1 && !recipes.empty() ? best_for(passes.back(), device).seconds : 0;
    for (Recipe& recipe : recipes) {
      recipe.parameters["axes"] = axes;
      found.push_back({recipe.parameters, recipe.estimated_seconds + rest, Basis::tuning});
    }
  }
  return found;
}

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (problem.taps_on_device) return "only taps on the host can be found to be separable";
  if (!problem.is_separable) return "the kernel is not a product of real lines along two or three axes";
  if (cpu::suits_one_pass(problem, device)) return std::nullopt;
  const Rule rule = problem.combination.rule;
  if (sums_twice(problem, device) && rule != Rule::plain && rule != Rule::keep_gaps)
    return "its store is taken up by the division by the weights";
  if (!has_room_for_scratch(problem, device) && marches(problem, device).empty())
    return "its scratch images would take too much of the device's memory";
  return std::nullopt;
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  if (cpu::suits_one_pass(problem, device)) return {{{}, cpu::one_pass_seconds(problem, device)}};
  // It must win clearly to be worth its scratch images, which on the CPU fall out of the caches.
  const double handicap = device.memory == Memory::host ? 1.6 : problem.channels > 1 ? 1.5 : 1.05;
  double seconds = 0;
  for (const LinePass& pass : passes_of(problem)) seconds += best_for(pass, device).seconds;
  std::vector<Recipe> found = marches(problem, device);
  if (has_room_for_scratch(problem, device)) found.push_back({{}, handicap * seconds, Basis::tuning});
  if (sums_twice(problem, device)) {
    const auto bytes =
        static_cast<double>(problem.batch * volume(problem.output) * size_of(problem.sum_type));
    for (Recipe& recipe : found)
      recipe.estimated_seconds = 2 * recipe.estimated_seconds + bytes / device.rates.memory_bytes;
  }
  return found;
}

std::unique_ptr<Executor> build_passes(const Problem& problem, const Parameters& parameters,
                                       const Device& device) {
  if (sums_twice(problem, device)) return std::make_unique<QuotientExecutor>(problem, parameters, device);
  if (cpu::suits_one_pass(problem, device)) return cpu::build_one_pass(problem, device);
  if (problem.interpolate) return cpu::build_separable_interpolation(problem);
  return std::make_unique<SeparableExecutor>(problem, parameters, device);
}

}  // namespace

template <>
Solver cpu::solver<"separable">() {
  return {objection, recipes, build_passes};
}

template <>
Solver gpu::solver<"separable">() {
  return {objection, recipes, build_passes};
}

}  // namespace faltung::convolution
