#include "ops/convolve/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/axes.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/convolve/default_axes.hpp"
#include "ops/convolve/kernels/lines.hpp"

namespace faltung::convolution {
namespace {

/// What the kernel does along one axis of the output.
struct AxisPlan {
  std::int64_t samples = 1;
  std::int64_t outputs = 1;
  std::int64_t taps = 1;
  std::int64_t lead = 0;
  std::int64_t kernels = 1;
};

std::vector<int> resolve_axes(const ConstView& image, const GivenKernel& kernel,
                              const std::vector<int>& named) {
  const std::string shape = to_string(kernel.shape());
  if (kernel.rank() < 1 || (named.empty() && kernel.rank() > 3)) {
    reject("the kernel ({}) has {} axes; expected 1 to 3, or a stack with the axes to filter named", shape,
           kernel.rank());
  }
  if (named.empty() && kernel.rank() > image.rank()) {
    reject(
        "the kernel ({}) has more axes than the image ({}); for a stack of kernels, name the axes to filter",
        shape, to_string(image.shape()));
  }
  // A described kernel has checked that at most three of its axes have several taps.
  if (!kernel.is_described() && named.size() > std::min<std::size_t>(kernel.rank(), 3)) {
    reject("axes {} were given for a kernel of {}; expected at most {}", fmt::join(named, ","), shape,
           std::min<std::size_t>(kernel.rank(), 3));
  }
  const std::size_t filtered = named.empty() ? kernel.rank() : named.size();
  // An empty batch may have an empty stack.
  if (element_count(std::span(kernel.shape()).last(image.size() == 0 ? filtered : kernel.rank())) == 0)
    reject("the kernel ({}) is empty", shape);
  if (kernel.lines() == nullptr) kernels::require_few_enough_taps(kernel.shape());
  if (!named.empty()) return distinct_axes(named, static_cast<int>(image.rank()), "an image");
  if (kernel.rank() == 2) refuse_possible_colour(image.shape(), kernel.rank(), "axes");
  return last_axes(image.rank(), kernel.rank());
}

std::vector<std::int64_t> resolve_origin(const ConvolutionOptions& options, std::size_t kernel_rank) {
  const std::vector<std::int64_t>& given = options.origin;
  if (options.mode != Mode::same &&
      std::ranges::any_of(given, [](std::int64_t shift) { return shift != 0; })) {
    reject("origin {} has no meaning in modes full and valid; use mode same", fmt::join(given, ","));
  }
  if (given.size() == kernel_rank) return given;
  if (given.size() > 1) {
    reject("origin {} was given for a kernel of {} axes; expected one value, or one for each axis",
           fmt::join(given, ","), kernel_rank);
  }
  std::vector<std::int64_t> repeated(kernel_rank, given.empty() ? 0 : given.front());
  return repeated;
}

AxisPlan plan_axis(std::int64_t samples, std::int64_t taps, std::int64_t origin,
                   const ConvolutionOptions& options) {
  if (origin < -(taps / 2) || origin > (taps - 1) / 2) {
    reject("origin {} is outside a kernel of {} taps; expected {} to {}", origin, taps, -(taps / 2),
           (taps - 1) / 2);
  }
  if (samples == 0) return {0, 0, taps};
  if (options.mode == Mode::valid && taps > samples) {
    reject(
        "mode valid needs a kernel no larger than the image, but {} taps meet {} samples; use mode same or "
        "full",
        taps, samples);
  }
  const auto [before, after] = margins_of(options.mode, taps, origin, options.correlate);
  return {samples, before + samples + after - (taps - 1), taps, before};
}

/// Broadcasts the stack's axes against the batch axes, from the last on. Those left over go before the
/// image's.
void plan_stack(std::vector<AxisPlan>& plans, const ConstView& image, const ConstView& kernel,
                const std::vector<int>& filtered) {
  Shape stack(kernel.shape().begin(), kernel.shape().end() - std::ssize(filtered));
  for (int axis = static_cast<int>(image.rank()) - 1; axis >= 0 && !stack.empty(); --axis) {
    if (std::ranges::count(filtered, axis) != 0) continue;
    AxisPlan& plan = plans[axis];
    plan.kernels = stack.back();
    stack.pop_back();
    if (plan.samples == 1) plan.outputs = plan.kernels;
    if (plan.kernels != 1 && plan.kernels != plan.outputs) {
      reject(
          "the stack of kernels ({}) does not broadcast against the image ({}) with axes {} filtered: {} "
          "kernels meet {} items along the image's axis {}",
          to_string(kernel.shape()), to_string(image.shape()), fmt::join(filtered, ","), plan.kernels,
          plan.samples, axis);
    }
  }
  for (; !stack.empty(); stack.pop_back())
    plans.insert(plans.begin(), {.outputs = stack.back(), .kernels = stack.back()});
}

/// Also finds the reduction's filtered axes.
std::vector<AxisPlan> plan_axes(Reduction& reduction, const ConstView& image, const GivenKernel& kernel,
                                const ConvolutionOptions& options) {
  std::vector<AxisPlan> plans;
  for (const std::int64_t extent : image.shape()) plans.push_back({extent, extent});
  const std::vector<int> axes = resolve_axes(image, kernel, options.axes);
  const std::vector<std::int64_t> origin = resolve_origin(options, axes.size());
  const auto taps = std::span(kernel.shape()).last(axes.size());
  for (std::size_t index = 0; index < axes.size(); ++index)
    plans[axes[index]] = plan_axis(image.shape()[axes[index]], taps[index], origin[index], options);
  plan_stack(plans, image, kernel, axes);
  for (const int axis : axes)
    reduction.filtered_axes.push_back(axis + static_cast<int>(plans.size() - image.rank()));
  return plans;
}

/// Hands x, y and z to the image's axes in order of stride. Every axis with several taps gets one. A spare x
/// or y goes to a batch axis, so that tiles are two-dimensional and accesses contiguous whichever axes are
/// filtered; but not to a short one, such as colour, if that can be avoided, nor to one along which the
/// kernel changes.
std::array<int, 3> assign_axes(const ConstView& image, const std::vector<AxisPlan>& plans) {
  constexpr std::int64_t short_extent = 16;
  const bool has_long_axis = std::ranges::any_of(
      plans, [](const AxisPlan& plan) { return plan.kernels == 1 && plan.outputs >= short_extent; });
  std::vector<int> waiting = axes_in_memory_order(image);
  for (int& axis : waiting) axis += static_cast<int>(plans.size() - image.rank());
  std::erase_if(waiting, [&](int axis) { return plans[axis].kernels != 1; });
  std::ranges::reverse(waiting);
  std::array<int, 3> assigned{-1, -1, -1};
  for (int slot = x_axis; slot >= 0; --slot) {
    const auto filtered = std::ranges::count_if(waiting, [&](int axis) { return plans[axis].taps > 1; });
    const bool is_spare = slot == x_axis ? filtered < 3 : slot == y_axis && filtered == 0;
    const auto chosen = std::ranges::find_if(waiting, [&](int axis) {
      return plans[axis].taps > 1 || (is_spare && plans[axis].outputs >= (has_long_axis ? short_extent : 2));
    });
    if (chosen == waiting.end()) continue;
    assigned.at(slot) = *chosen;
    waiting.erase(chosen);
  }
  return assigned;
}

std::int64_t count_channels(const Reduction& reduction, const ConstView& image) {
  constexpr std::int64_t most_channels = 4;
  const Problem& problem = reduction.problem;
  const int x = reduction.image_axes[x_axis];
  if (x < 0 || problem.bank > 1 || is_complex(reduction.output_type)) return 1;
  const auto added = static_cast<int>(reduction.output_shape.size() - image.rank());
  const std::int64_t size = size_of(image.type());
  for (int axis = 0; std::cmp_less(axis, image.rank()); ++axis) {
    const std::int64_t extent = image.shape()[axis];
    if (extent > 1 && extent <= most_channels &&
        std::ranges::count(reduction.image_axes, axis + added) == 0 && image.strides()[axis] == size &&
        image.strides()[x - added] == extent * size) {
      const bool run_together = problem.kernels > 1 ? reduction.stack_shape[axis + added] == problem.kernels
                                                    : problem.batch < extent * extent ||
                                                          volume(problem.output) >= fewest_channel_pixels;
      return run_together ? extent : 1;
    }
  }
  return 1;
}

void choose_types(Reduction& reduction, ElementType image, ElementType kernel,
                  const ConvolutionOptions& options) {
  const ElementType precision = needs_float64(image) ? ElementType::float64 : ElementType::float32;
  const bool has_complex_operand = is_complex(image) || is_complex(kernel);
  const ElementType result = options.dtype.value_or(has_complex_operand ? complex_of(precision) : precision);
  if (has_complex_operand && !is_complex(result)) {
    reject(
        "a complex image or kernel gives a complex result, which {} cannot hold; ask for complex64 or "
        "complex128",
        name_of(result));
  }
  const bool interpolate = options.nan != NanPolicy::propagate;
  if (interpolate && is_complex(result))
    fail(ErrorKind::unsupported, "interpolation over NaN takes real data, not complex");
  const bool preserve = options.nan == NanPolicy::preserve;
  if (preserve && options.mode != Mode::same)
    reject("nan preserve needs mode same, where each output has a sample of its own; use nan interpolate");
  reduction.has_complex_taps = is_complex(kernel);
  reduction.correlates = options.correlate;
  reduction.normalizes = options.normalize;
  reduction.is_linear = !interpolate;
  reduction.marks_gaps = preserve && is_real_float(image);
  reduction.input_type = image;
  reduction.output_type = result;
  Problem& problem = reduction.problem;
  problem.input_type = real_part_of(image);
  problem.output_type = real_part_of(result);
  problem.sum_type = needs_float64(problem.output_type) ? ElementType::float64 : precision;
  problem.interpolate = interpolate && (is_real_float(image) || std::isnan(options.fill));
}

void adopt(Reduction& reduction, const Conventions& conventions) {
  reduction.conventions = conventions;
  Problem& problem = reduction.problem;
  problem.skips_zeros = conventions.skips_zeros;
  if (conventions.sums_in_float64) problem.sum_type = ElementType::float64;
  if (conventions.truncation_margin) problem.combination = {Rule::truncate};
}

/// A filtered axis that is none of z, y and x has one tap, and may stand anywhere.
std::vector<int> kernel_order(const Reduction& reduction) {
  std::vector<int> order(reduction.kernel_shape.size());
  std::iota(order.begin(), order.end(), 0);
  const auto stack_rank = std::ssize(order) - std::ssize(reduction.filtered_axes);
  std::ranges::stable_sort(order.begin() + stack_rank, order.end(), {}, [&](int axis) {
    return std::ranges::find(reduction.image_axes, reduction.filtered_axes[axis - stack_rank]);
  });
  return order;
}

}  // namespace

std::pair<std::int64_t, std::int64_t> margins_of(Mode mode, std::int64_t taps, std::int64_t origin,
                                                 bool correlate) {
  if (mode == Mode::valid) return {0, 0};
  if (mode == Mode::full) return {taps - 1, taps - 1};
  const std::int64_t centre = taps / 2 + origin;
  const std::int64_t before = correlate ? centre : taps - 1 - centre;
  return {before, taps - 1 - before};
}

Reduction reduce(const ConstView& image, const GivenKernel& kernel, const ConvolutionOptions& options,
                 const Conventions& conventions) {
  Reduction reduction;
  Problem& problem = reduction.problem;
  choose_types(reduction, image.type(), kernel.type(), options);
  adopt(reduction, conventions);
  const std::vector<AxisPlan> plans = plan_axes(reduction, image, kernel, options);
  reduction.names_dense_method = options.method != "auto" && options.method != "separable";
  reduction.input_shape = image.shape();
  reduction.kernel_shape = kernel.shape();
  for (const AxisPlan& plan : plans) {
    reduction.output_shape.push_back(plan.outputs);
    reduction.stack_shape.push_back(plan.kernels);
  }
  problem.kernels = std::max<std::int64_t>(element_count(reduction.stack_shape), 1);
  const std::int64_t outputs = element_count(reduction.output_shape);
  if (outputs > 0) reduction.image_axes = assign_axes(image, plans);
  reduction.kernel_order = kernel_order(reduction);
  if (outputs == 0) {
    problem.batch = problem.kernels;
    return reduction;
  }

  for (const Axis slot : {z_axis, y_axis, x_axis}) {
    if (reduction.image_axes[slot] < 0) continue;
    const AxisPlan& plan = plans[reduction.image_axes[slot]];
    problem.input[slot] = plan.samples;
    problem.output[slot] = plan.outputs;
    problem.kernel[slot] = plan.taps;
    problem.lead[slot] = plan.lead;
  }
  problem.batch = outputs / volume(problem.output);
  problem.bank = problem.batch / (image.size() / volume(problem.input));
  problem.channels = count_channels(reduction, image);
  problem.boundary = options.boundary.value_or(Boundary::constant);
  const bool reads_fill = problem.boundary == Boundary::constant && options.mode != Mode::valid;
  problem.fill = reads_fill ? options.fill : 0;
  if (problem.sum_type == ElementType::float32) problem.fill = static_cast<float>(problem.fill);
  return reduction;
}

}  // namespace faltung::convolution
