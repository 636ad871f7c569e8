#include "ops/convolve/cpu/block_choice.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/convolve/cpu/block_pairs.hpp"
#include "ops/convolve/cpu/cost.hpp"

namespace faltung::convolution::cpu {
namespace {

constexpr std::array<const char*, 3> parameter_names{"block_z", "block_y", "block_x"};
constexpr std::size_t most_recipes = 6;

/// Multiples of `step` by a power of two and a small odd factor, ascending. The last is at least `most`.
std::vector<std::int64_t> smooth_lengths(std::int64_t least, std::int64_t most, std::int64_t step) {
  std::vector<std::int64_t> lengths;
  for (const int odd : {1, 3, 5, 9, 15, 25, 27, 45}) {
    for (std::int64_t length = odd * step; length < 2 * std::max(most, step); length *= 2) {
      if (length >= least) lengths.push_back(length);
    }
  }
  std::ranges::sort(lengths);
  return lengths;
}

/// The lengths worth trying along an axis. A longer block is harder on the caches, so it has to save work.
std::vector<std::int64_t> lengths_along(std::size_t axis, const Problem& problem) {
  const std::int64_t taps = problem.kernel[axis];
  const std::int64_t outputs = problem.output[axis];
  const std::int64_t step = axis == x_axis ? floating::transform_lanes(problem.sum_type) : 1;
  if (taps == 1 && axis != x_axis) return {1};
  std::vector<std::int64_t> lengths;
  if (taps == 1) {
    for (std::int64_t width = 16; width <= 256; width *= 2) {
      lengths.push_back(std::min(width, round_up(outputs, step)));
      if (width >= outputs) break;
    }
    return lengths;
  }
  const std::int64_t longest = std::min(outputs + taps - 1, std::max<std::int64_t>(16 * taps, 1024));
  const std::int64_t shortest = taps + std::min(outputs / 4, taps / 4);
  double least_work = std::numeric_limits<double>::infinity();
  for (const std::int64_t length : smooth_lengths(shortest, longest, step)) {
    const double work =
        axis_work(length, step) * static_cast<double>(ceil_div(outputs, yield_of(problem, axis, length)));
    if (work < 1.03 * least_work) lengths.push_back(length);
    least_work = std::min(least_work, work);
  }
  return lengths;
}

floating::BlockLayout layout_of(const Problem& problem, const Triple& shape) {
  return {shape, problem.kernel[x_axis] > 1, problem.sum_type};
}

}  // namespace

std::vector<Recipe> block_recipes(const Problem& problem, const Device& device) {
  const std::vector<std::int64_t> heights = lengths_along(y_axis, problem);
  const std::vector<std::int64_t> widths = lengths_along(x_axis, problem);
  std::vector<std::pair<double, Triple>> shapes;
  for (const std::int64_t depth : lengths_along(z_axis, problem)) {
    for (const std::int64_t height : heights) {
      for (const std::int64_t width : widths) {
        const Triple shape{depth, height, width};
        const double seconds = fft_seconds(problem, layout_of(problem, shape), device);
        shapes.emplace_back(elapsed_seconds(problem, device, BlockPairs(problem, shape).size(), seconds),
                            shape);
      }
    }
  }
  std::ranges::sort(shapes);
  shapes.resize(std::min(shapes.size(), most_recipes));
  std::vector<Recipe> recipes;
  for (const auto& [seconds, shape] : shapes) {
    Recipe& recipe = recipes.emplace_back(Recipe{{}, seconds});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (shape[axis] > 1) recipe.parameters[parameter_names[axis]] = shape[axis];
    }
  }
  return recipes;
}

floating::BlockLayout block_layout(const Problem& problem, const Parameters& parameters) {
  Triple shape{};
  bool serves = true;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto entry = parameters.find(parameter_names[axis]);
    const std::int64_t length = shape[axis] = entry == parameters.end() ? 1 : entry->second;
    const std::int64_t taps = problem.kernel[axis];
    serves =
        serves && length >= taps && (taps > 1 ? floating::is_smooth(length) : axis == x_axis || length == 1);
  }
  if (!serves || shape[x_axis] % floating::transform_lanes(problem.sum_type) != 0) {
    reject("blocks of {} cannot serve a kernel of {} on this CPU; plan again", to_string(shape),
           to_string(problem.kernel));
  }
  return layout_of(problem, shape);
}

}  // namespace faltung::convolution::cpu
