#include "reference/convolution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "reference/windows.hpp"

namespace faltung::reference {
namespace {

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

Tensor extended_by(Tensor image, const Shape& kernel, const std::vector<std::size_t>& axes,
                   const ConvolutionOptions& options) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const Padding padding = padding_for(kernel[axis], origin_of(axis, options.origin), options);
    image = padded(image, axes[axis], padding, options.boundary.value_or(Boundary::constant), options.fill);
  }
  return image;
}

template <class Function>
Values mapped(Values values, Function function) {
  std::transform(values.begin(), values.end(), values.begin(), function);
  return values;
}

long double l1_norm(const Values& weights) {
  long double norm = 0;
  for (const double weight : weights) norm += std::abs(weight);
  return norm;
}

long double finite_l2_norm(const Values& samples) {
  long double squares = 0;
  for (const long double sample : samples) squares += std::isfinite(sample) ? sample * sample : 0;
  return std::sqrt(squares);
}

/// The tolerances of sums in one precision.
struct Precision {
  bool is_wide;
  double of_norm;
  double of_pixel;
  double least_normal;
};

ElementType default_result_type(ElementType image) {
  return image == ElementType::float32 || size_of(image) <= 2 ? ElementType::float32 : ElementType::float64;
}

Precision precision_of(ElementType image, ElementType result) {
  if (default_result_type(image) == ElementType::float64 ||
      default_result_type(result) == ElementType::float64)
    return {true, 2e-14, 1e-9, std::numeric_limits<double>::min()};
  return {false, 1e-5, 1e-3, std::numeric_limits<float>::min()};
}

/// For each output, the kernel's sum over the sum of the taps used, or NaN where they have no weight.
Sums interpolation_gains(const Values& samples, const Values& weights, const Windows& windows, bool is_wide) {
  if (std::ranges::min(weights) < 0 && std::ranges::max(weights) > 0)
    throw std::invalid_argument("the reference interpolates under taps of one sign only");
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  Sums gains =
      windows.sums(mapped(samples, [](double sample) { return !std::isnan(sample); }), weights, is_wide);
  for (long double& gain : gains) gain = gain == 0 ? NAN : total / gain;
  return gains;
}

bool is_nan(double value) { return std::isnan(value); }

}  // namespace

Expectation convolve(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options) {
  const ElementType type = options.dtype.value_or(default_result_type(image.type()));
  const Precision precision = precision_of(image.type(), type);
  const auto axes = image_axes(static_cast<int>(image.rank()), static_cast<int>(kernel.rank()), options.axes);
  const Tensor original = tensor_of(image);
  const Tensor extended = extended_by(original, kernel.shape(), axes, options);
  const Windows windows(extended.shape, kernel.shape(), axes);
  const Values weights = weights_of(kernel, options);
  const long double norm = l1_norm(weights);

  const bool has_gaps = options.nan != NanPolicy::propagate && std::ranges::any_of(extended.values, is_nan);
  const Values samples =
      mapped(extended.values, [&](double sample) { return has_gaps && std::isnan(sample) ? 0 : sample; });
  const Sums sums = windows.sums(samples, weights, precision.is_wide);
  const Sums gains = has_gaps ? interpolation_gains(extended.values, weights, windows, precision.is_wide)
                              : Sums(sums.size(), 1);
  const Values peaks = windows.peaks(samples);
  const std::vector<std::uint8_t> signs = windows.signs(samples, weights);

  Expectation expected{.exact = {windows.output_shape(), Values(sums.size())},
                       .type = type,
                       .bound = has_gaps ? INFINITY : precision.of_norm * norm * finite_l2_norm(samples),
                       .pixels = std::vector<PixelBound>(sums.size())};
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const bool stays_missing = options.nan == NanPolicy::preserve && std::isnan(original.values.at(i));
    expected.exact.values[i] = stays_missing ? NAN : static_cast<double>(sums[i] * gains[i]);
    expected.pixels[i] = {.error = static_cast<double>(precision.of_pixel * norm * peaks[i]),
                          .underflow = static_cast<double>(precision.least_normal * (1 + norm) * gains[i]),
                          .signs = signs[i]};
  }
  return expected;
}

Expectation adjoint(const ConstView& input, const Shape& shape, const ConstView& kernel,
                    const ConvolutionOptions& options) {
  const Expectation spread = reference::convolve(input, kernel,
                                                 {.mode = Mode::full,
                                                  .axes = options.axes,
                                                  .correlate = !options.correlate,
                                                  .normalize = options.normalize});

  // Extending an image of its own indices tells where each element of `spread` belongs.
  Tensor indices{shape, Values(offsets_of(shape, Strides(shape.size())).size())};
  std::iota(indices.values.begin(), indices.values.end(), 0.0);
  ConvolutionOptions extension = options;
  extension.fill = -1;
  const auto axes = image_axes(static_cast<int>(shape.size()), static_cast<int>(kernel.rank()), options.axes);
  const Values homes = extended_by(indices, kernel.shape(), axes, extension).values;

  const std::size_t count = indices.values.size();
  Expectation folded{{shape, Values(count)}, spread.type, 0, std::vector<PixelBound>(count)};
  Values terms(count);
  for (std::size_t i = 0; i < homes.size(); ++i) {
    if (homes[i] < 0) continue;
    const auto home = static_cast<std::size_t>(homes[i]);
    folded.exact.values[home] += spread.exact.values[i];
    folded.pixels[home].error += spread.pixels[i].error;
    folded.pixels[home].underflow += spread.pixels[i].underflow;
    folded.pixels[home].signs |= spread.pixels[i].signs;
    ++terms[home];
  }
  folded.bound = spread.bound * std::sqrt(std::ranges::max(terms));
  return folded;
}

}  // namespace faltung::reference
