#include "reference/convolution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace faltung::reference {
namespace {

using Values = std::vector<double>;

bool is_huge(double sample) { return std::isfinite(sample) && std::abs(sample) >= 0x1p60; }

std::int64_t product(Shape::const_iterator first, Shape::const_iterator last) {
  return std::accumulate(first, last, std::int64_t{1}, std::multiplies{});
}

Strides element_strides(const Shape& shape) {
  Strides strides;
  for (auto axis = shape.begin(); axis != shape.end(); ++axis)
    strides.push_back(product(axis + 1, shape.end()));
  return strides;
}

/// Folds `index` at one edge after the other until it lies inside.
std::int64_t source_index(std::int64_t index, std::int64_t extent, Boundary boundary) {
  const std::int64_t last = extent - 1;
  if (boundary == Boundary::nearest || extent == 1) return std::clamp<std::int64_t>(index, 0, last);
  while (index < 0 || index > last) {
    if (boundary == Boundary::wrap) index += index < 0 ? extent : -extent;
    if (boundary == Boundary::reflect) index = index < 0 ? -1 - index : 2 * last + 1 - index;
    if (boundary == Boundary::mirror) index = index < 0 ? -index : 2 * last - index;
  }
  return index;
}

struct Padding {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

Padding padding_for(std::int64_t taps, std::int64_t origin, const ConvolutionOptions& options) {
  if (options.mode == Mode::valid) return {};
  if (options.mode == Mode::full) return {taps - 1, taps - 1};
  const std::int64_t centre = taps / 2 + origin;
  return options.correlate ? Padding{centre, taps - 1 - centre} : Padding{taps - 1 - centre, centre};
}

Tensor padded(const Tensor& image, std::size_t axis, Padding padding, Boundary boundary, double fill) {
  const std::int64_t extent = image.shape[axis];
  const std::int64_t slice = element_strides(image.shape)[axis];
  Tensor result{image.shape, {}};
  result.shape[axis] += padding.before + padding.after;
  for (auto block = image.values.begin(); block != image.values.end(); block += extent * slice) {
    for (std::int64_t index = -padding.before; index < extent + padding.after; ++index) {
      if (boundary == Boundary::constant && (index < 0 || index >= extent)) {
        result.values.insert(result.values.end(), slice, fill);
      } else {
        const auto source = block + source_index(index, extent, boundary) * slice;
        result.values.insert(result.values.end(), source, source + slice);
      }
    }
  }
  return result;
}

/// The image axis of each kernel axis.
std::vector<std::size_t> image_axes(int image_rank, int kernel_rank, const std::vector<int>& named) {
  std::vector<std::size_t> axes(kernel_rank);
  for (int axis = 0; axis < kernel_rank; ++axis) {
    axes[axis] = ((named.empty() ? axis - kernel_rank : named.at(axis)) + image_rank) % image_rank;
  }
  return axes;
}

std::int64_t origin_of(std::size_t kernel_axis, const std::vector<std::int64_t>& origin) {
  if (origin.empty()) return 0;
  return origin.size() == 1 ? origin[0] : origin.at(kernel_axis);
}

/// The weights of a correlation over the padded image.
Values weights_of(const ConstView& kernel, const ConvolutionOptions& options) {
  Values weights = tensor_of(kernel).values;
  if (!options.correlate) std::reverse(weights.begin(), weights.end());
  if (options.normalize) {
    const long double sum = std::accumulate(weights.begin(), weights.end(), 0.0L);
    for (double& weight : weights) weight = static_cast<double>(weight / sum);
  }
  return weights;
}

/// Positions in the padded image: of each output row's first window, and of each tap within a window.
struct Windows {
  std::vector<std::int64_t> rows;
  std::int64_t row_length = 0;
  std::vector<std::int64_t> taps;
};

Windows windows_of(const Shape& extended, const Shape& output, const Shape& kernel,
                   const std::vector<std::size_t>& axes) {
  const Strides strides = element_strides(extended);
  Strides tap_strides;
  for (const std::size_t axis : axes) tap_strides.push_back(strides[axis]);
  return {offsets_of({output.begin(), output.end() - 1}, strides), output.back(),
          offsets_of(kernel, tap_strides)};
}

template <class Sum>
Values window_sums(const Values& samples, const Values& weights, const Windows& windows) {
  Values result;
  for (const std::int64_t row : windows.rows) {
    std::vector<Sum> sums(windows.row_length);
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      const Sum weight = weights[tap];
      const double* sample = &samples[row + windows.taps[tap]];
      for (Sum& sum : sums) sum += weight * *sample++;
    }
    result.insert(result.end(), sums.begin(), sums.end());
  }
  return result;
}

template <class Function>
Values mapped(Values values, Function function) {
  std::transform(values.begin(), values.end(), values.begin(), function);
  return values;
}

double global_bound(const Values& samples, const Values& weights, double tolerance) {
  double squares = 0;
  for (const double sample : samples)
    squares += std::isfinite(sample) && !is_huge(sample) ? sample * sample : 0;
  double weight_sum = 0;
  for (const double weight : weights) weight_sum += std::abs(weight);
  return tolerance * weight_sum * std::sqrt(squares);
}

Values local_bounds(const Values& samples, const Values& weights, const Windows& windows, double tolerance) {
  Values bounds(windows.rows.size() * windows.row_length);
  if (std::none_of(samples.begin(), samples.end(), is_huge)) return bounds;
  const auto magnitude = [](double value) { return std::abs(value); };
  const Values reached = window_sums<double>(mapped(samples, is_huge), Values(weights.size(), 1), windows);
  const Values sizes = window_sums<double>(mapped(samples, magnitude), mapped(weights, magnitude), windows);
  for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i] = reached[i] > 0 ? tolerance * sizes[i] : 0;
  return bounds;
}

ElementType default_result_type(ElementType image) {
  return image == ElementType::float32 || size_of(image) <= 2 ? ElementType::float32 : ElementType::float64;
}

}  // namespace

Expectation convolve(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options) {
  const ElementType type = options.dtype.value_or(default_result_type(image.type()));
  const bool wide = type == ElementType::float64 || default_result_type(image.type()) == ElementType::float64;
  const double tolerance = wide ? 2e-14 : 1e-5;

  const auto axes = image_axes(static_cast<int>(image.rank()), static_cast<int>(kernel.rank()), options.axes);
  Tensor extended = tensor_of(image);
  Shape shape = image.shape();
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::int64_t taps = kernel.shape()[axis];
    const Padding padding = padding_for(taps, origin_of(axis, options.origin), options);
    extended = padded(extended, axes[axis], padding, options.boundary, options.fill);
    shape[axes[axis]] = extended.shape[axes[axis]] - taps + 1;
  }

  const Values weights = weights_of(kernel, options);
  const Windows windows = windows_of(extended.shape, shape, kernel.shape(), axes);
  const auto sums = wide ? window_sums<long double> : window_sums<double>;
  return {.exact = {shape, sums(extended.values, weights, windows)},
          .type = type,
          .bound = global_bound(extended.values, weights, tolerance),
          .local_bounds = local_bounds(extended.values, weights, windows, tolerance)};
}

}  // namespace faltung::reference
