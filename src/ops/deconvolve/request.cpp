#include "ops/deconvolve/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/axes.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/convolve/default_axes.hpp"

namespace faltung::deconvolution {
namespace {

std::vector<int> axes_from_end(const ConstView& image, const ConstView& psf, std::vector<int> named) {
  const std::string shape = to_string(psf.shape());
  if (psf.size() == 0) reject("the PSF ({}) is empty", shape);
  if (psf.rank() == 0 || (named.empty() && psf.rank() > 3)) {
    reject("the PSF ({}) has {} axes; expected 1 to 3, or a stack with the image's axes named", shape,
           psf.rank());
  }
  if (const std::size_t most = std::min<std::size_t>(psf.rank(), 3); named.size() > most)
    reject("axes {} were given for a PSF of {}; expected at most {}", fmt::join(named, ","), shape, most);
  if (named.empty()) {
    if (psf.rank() > image.rank()) {
      reject("the PSF ({}) has more axes than the image ({}); for a stack of PSFs, name the image's axes",
             shape, to_string(image.shape()));
    }
    if (psf.rank() == 2) convolution::refuse_possible_colour(image.shape(), 2, "axes");
    named = convolution::last_axes(image.rank(), psf.rank());
  }
  const auto rank = static_cast<int>(image.rank());
  std::vector<int> axes = distinct_axes(named, rank, "an image");
  for (int& axis : axes) axis -= rank;
  return axes;
}

void require_spacing(std::string_view name, const std::vector<double>& spacing, std::size_t axes) {
  const auto is_size = [](double value) { return std::isfinite(value) && value > 0; };
  if (spacing.empty() || (spacing.size() == axes && std::ranges::all_of(spacing, is_size))) return;
  reject("{} is {}; expected a positive number for each of the PSF's {} axes", name, fmt::join(spacing, ","),
         axes);
}

void require_sound(const DeconvolutionOptions& options) {
  if (options.iterations) require_iterations(*options.iterations);
  if (!std::isfinite(options.background))
    reject("background is {}; expected a finite number", options.background);
  if (!std::isfinite(options.tv) || options.tv < 0)
    reject("tv is {}; expected a weight of 0 or more, such as 0.002", options.tv);
  if (options.memory_limit < 0)
    reject("memory_limit is {}; expected a number of bytes, or 0 for no limit", options.memory_limit);
  require_spacing("spacing", options.spacing, options.axes.size());
  require_spacing("psf_spacing", options.psf_spacing, options.axes.size());
  if (options.spacing.empty() && !options.psf_spacing.empty())
    reject("psf_spacing is given, but the image's spacing is not; give both, or neither");
}

ElementType real_type_for(ElementType image, std::optional<ElementType> dtype) {
  using enum ElementType;
  if (is_complex(image)) reject("the image is {}; deconvolution needs real intensities", name_of(image));
  const ElementType type = dtype.value_or(image == float64 ? float64 : float32);
  if (type != float32 && type != float64)
    reject("the result of deconvolution is float32 or float64, but {} was asked for", name_of(type));
  return type;
}

/// Samples of 16 bits are never scaled, so the background must be of their order.
ElementType sample_type_for(ElementType image, ElementType real_type, double background) {
  if (is_real_float(image) || size_of(image) > 2 || std::abs(background) > 1e6) return real_type;
  return is_signed_integer(image) ? ElementType::int16 : ElementType::uint16;
}

}  // namespace

void require_iterations(std::int64_t iterations) {
  if (iterations < 1) reject("iterations is {}; expected 1 or more, or none to have them found", iterations);
}

Request::Request(const ConstView& image, const ConstView& psf, DeconvolutionOptions given)
    : options(std::move(given)),
      input_shape(image.shape()),
      psf_shape(psf.shape()),
      input_type(image.type()),
      real_type(real_type_for(input_type, options.dtype)) {
  options.axes = axes_from_end(image, psf, options.axes);
  require_sound(options);
  sample_type = sample_type_for(input_type, real_type, options.background);
  std::ranges::transform(options.axes, extents.end() - std::ssize(options.axes),
                         [&](int axis) { return input_shape.end()[axis]; });
  images = element_count(spread({1, 1, 1}, input_shape));
  broadcast();
}

bool Request::is_batch_axis(int from_end) const { return std::ranges::count(options.axes, from_end) == 0; }

void Request::broadcast() {
  Shape left(psf_shape.begin(), psf_shape.end() - std::ssize(options.axes));
  psfs = element_count(left);
  output_shape = input_shape;
  stack_.assign(input_shape.size(), 1);
  for (int axis = -1; axis >= -std::ssize(input_shape) && !left.empty(); --axis) {
    if (!is_batch_axis(axis)) continue;
    const std::int64_t count = stack_.end()[axis] = left.back();
    left.pop_back();
    std::int64_t& extent = output_shape.end()[axis];
    if (extent == 1) extent = count;
    if (count == 1 || count == extent) continue;
    reject("the stack of PSFs ({}) does not broadcast against the image ({}): {} PSFs meet {} along axis {}",
           to_string(psf_shape), to_string(input_shape), count, extent, axis + std::ssize(input_shape));
  }
  output_shape.insert(output_shape.begin(), left.begin(), left.end());
  stack_.insert(stack_.begin(), left.begin(), left.end());
}

std::int64_t Request::items() const {
  return element_count(output_shape) == 0 ? 0 : element_count(spread({1, 1, 1}, output_shape));
}

Item Request::item(std::int64_t index) const {
  Item found{.input_start = Shape(input_shape.size()), .output_start = Shape(output_shape.size())};
  std::int64_t image_pitch = 1;
  std::int64_t psf_pitch = 1;
  for (int axis = -1; axis >= -std::ssize(output_shape); --axis) {
    if (!is_batch_axis(axis)) continue;
    const std::int64_t place = found.output_start.end()[axis] = index % output_shape.end()[axis];
    index /= output_shape.end()[axis];
    found.psf += place % stack_.end()[axis] * psf_pitch;
    psf_pitch *= stack_.end()[axis];
    if (axis < -std::ssize(input_shape)) continue;
    found.input_start.end()[axis] = place % input_shape.end()[axis];
    found.image += found.input_start.end()[axis] * image_pitch;
    image_pitch *= input_shape.end()[axis];
  }
  return found;
}

Shape Request::spread(const Triple& values, Shape others) const {
  std::size_t slot = values.size() - options.axes.size();
  for (const int axis : options.axes) others.end()[axis] = values.at(slot++);
  return others;
}

View Request::part_of(const ConstView& view, const Shape& start, const Region& region) const {
  Address first = view.address();
  const Shape corner = spread(region.start, start);
  for (std::size_t axis = 0; axis < corner.size(); ++axis)
    first.offset += corner[axis] * view.strides()[axis];
  Strides strides(3 - options.axes.size(), 0);
  for (const int axis : options.axes) strides.push_back(view.strides().end()[axis]);
  return {first, view.type(), {region.extents.begin(), region.extents.end()}, strides};
}

}  // namespace faltung::deconvolution
