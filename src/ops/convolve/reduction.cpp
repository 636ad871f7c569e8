#include "ops/convolve/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/axes.hpp"
#include "core/axis_pairs.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/convolve/default_axes.hpp"
#include "ops/convolve/factors.hpp"
#include "ops/convolve/taps.hpp"

namespace faltung::convolution {
namespace {

/// What the kernel does along one axis of the image.
struct AxisPlan {
  int kernel_axis = -1;
  std::int64_t taps = 1;
  std::int64_t lead = 0;
  std::int64_t outputs = 0;
};

std::vector<int> resolve_axes(const ConstView& image, const ConstView& kernel,
                              const std::vector<int>& named) {
  if (kernel.rank() > image.rank()) {
    reject("the kernel ({}) has more axes than the image ({})", to_string(kernel.shape()),
           to_string(image.shape()));
  }
  if (named.empty()) {
    if (kernel.rank() == 2) refuse_possible_colour(image.shape(), kernel.rank(), "axes");
    return last_axes(image.rank(), kernel.rank());
  }
  if (named.size() != kernel.rank()) {
    reject("axes {} were given for a kernel of {}; expected one for each of its {} axes",
           fmt::join(named, ","), to_string(kernel.shape()), kernel.rank());
  }
  return distinct_axes(named, static_cast<int>(image.rank()), "an image");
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
  if (samples == 0) return {.taps = taps};
  if (options.mode == Mode::valid && taps > samples) {
    reject(
        "mode valid needs a kernel no larger than the image, but {} taps meet {} samples; use mode same or "
        "full",
        taps, samples);
  }
  const auto [before, after] = margins_of(options.mode, taps, origin, options.correlate);
  return {.taps = taps, .lead = before, .outputs = before + samples + after - (taps - 1)};
}

std::vector<AxisPlan> plan_axes(const ConstView& image, const ConstView& kernel,
                                const ConvolutionOptions& options) {
  std::vector<AxisPlan> plans;
  for (const std::int64_t extent : image.shape()) plans.push_back({.outputs = extent});
  const std::vector<int> axes = resolve_axes(image, kernel, options.axes);
  const std::vector<std::int64_t> origin = resolve_origin(options, kernel.rank());
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const int axis = axes[index];
    plans[axis] = plan_axis(image.shape()[axis], kernel.shape()[index], origin[index], options);
    plans[axis].kernel_axis = static_cast<int>(index);
  }
  return plans;
}

/// Hands x, y and z to the image's axes in order of stride. Every axis with several taps gets one. A spare x
/// or y goes to a batch axis, so that tiles are two-dimensional and accesses contiguous whichever axes are
/// filtered; but not to a short one, such as colour, if that can be avoided.
std::array<int, 3> assign_axes(const ConstView& image, const std::vector<AxisPlan>& plans) {
  constexpr std::int64_t short_extent = 16;
  const bool has_long_axis =
      std::ranges::any_of(plans, [](const AxisPlan& plan) { return plan.outputs >= short_extent; });
  std::vector<int> waiting = axes_in_memory_order(image);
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

/// Weights are sums of taps, which must stay in float32's range: in a wide gap only the smallest may be left,
/// and elsewhere up to 2^28 add up.
bool leaves_range_as_a_weight(double tap) {
  return tap != 0 && (std::abs(tap) < 0x1p-80 || std::abs(tap) > 0x1p80);
}

/// The kernel's values along z, y and x, reversed for a convolution.
std::vector<double> arrange_taps(const std::vector<double>& values, const Shape& shape,
                                 const std::array<int, 3>& kernel_axes, bool correlate) {
  const Strides steps = dense_strides(shape, ElementType::uint8);
  std::vector<AxisPair> axes;
  for (const int axis : kernel_axes) {
    if (axis >= 0) axes.push_back({shape[axis], steps[axis]});
  }
  std::vector<double> taps;
  taps.reserve(values.size());
  for_each_offset(axes, [&](std::int64_t index, std::int64_t) { taps.push_back(values[index]); });
  if (!correlate) std::ranges::reverse(taps);
  return taps;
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

Reduction reduce(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options) {
  Reduction reduction;
  Problem& problem = reduction.problem;
  choose_types(reduction, image.type(), kernel.type(), options);
  const auto [values, imaginary_values] = read_taps(kernel, options, problem.sum_type);
  const std::vector<AxisPlan> plans = plan_axes(image, kernel, options);
  reduction.input_shape = image.shape();
  for (const AxisPlan& plan : plans) reduction.output_shape.push_back(plan.outputs);
  if (element_count(reduction.output_shape) == 0) return reduction;

  reduction.image_axes = assign_axes(image, plans);
  std::array<int, 3> kernel_axes{-1, -1, -1};
  for (const Axis slot : {z_axis, y_axis, x_axis}) {
    const int axis = reduction.image_axes[slot];
    if (axis < 0) continue;
    problem.input[slot] = image.shape()[axis];
    problem.output[slot] = plans[axis].outputs;
    problem.kernel[slot] = plans[axis].taps;
    problem.lead[slot] = plans[axis].lead;
    kernel_axes[slot] = plans[axis].kernel_axis;
  }
  problem.batch = image.size() / volume(problem.input);
  problem.boundary = options.boundary;
  const bool reads_fill = options.boundary == Boundary::constant && options.mode != Mode::valid;
  if (problem.interpolate && std::ranges::any_of(values, leaves_range_as_a_weight))
    problem.sum_type = ElementType::float64;
  problem.fill = reads_fill ? options.fill : 0;
  if (problem.sum_type == ElementType::float32) problem.fill = static_cast<float>(problem.fill);
  reduction.taps = arrange_taps(values, kernel.shape(), kernel_axes, options.correlate);
  if (imaginary_values.empty()) {
    problem.is_separable = factorise(problem, reduction.taps).has_value() &&
                           (is_complex(image.type()) || !is_complex(reduction.output_type));
  } else {
    reduction.imaginary_taps = arrange_taps(imaginary_values, kernel.shape(), kernel_axes, options.correlate);
  }
  return reduction;
}

void for_each_batch(const Reduction& reduction, const ConstView& image, const View& out,
                    const std::function<void(const Operands&)>& run) {
  Operands operands;
  std::vector<AxisPair> batch_axes;
  for (std::size_t axis = 0; axis < image.rank(); ++axis) {
    const auto slot =
        std::ranges::find(reduction.image_axes, static_cast<int>(axis)) - reduction.image_axes.begin();
    if (slot == std::ssize(reduction.image_axes)) {
      batch_axes.push_back({image.shape()[axis], image.strides()[axis], out.strides()[axis]});
    } else {
      operands.input.strides.at(slot) = image.shape()[axis] > 1 ? image.strides()[axis] : 0;
      operands.output.strides.at(slot) = out.shape()[axis] > 1 ? out.strides()[axis] : 0;
    }
  }
  batch_axes = merged(batch_axes);
  if (const auto longest = std::ranges::max_element(batch_axes, {}, &AxisPair::extent);
      longest != batch_axes.end()) {
    operands.batch = longest->extent;
    operands.input.batch_stride = longest->input_stride;
    operands.output.batch_stride = longest->output_stride;
    batch_axes.erase(longest);
  }
  const std::int64_t to_own_sample = std::inner_product(
      reduction.own_sample.begin(), reduction.own_sample.end(), image.strides().begin(), std::int64_t{0});
  for_each_offset(batch_axes, [&](std::int64_t input, std::int64_t output) {
    operands.input.address = advanced(image.address(), input);
    operands.output.address = advanced(out.address(), output);
    if (reduction.marks_gaps) {
      operands.others[0] = operands.input;
      operands.others[0].address.offset += to_own_sample;
    }
    run(operands);
  });
}

}  // namespace faltung::convolution
