#include "convolve/alpha.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "memory/host_copy.hpp"
#include "runtime/registry.hpp"

namespace faltung::cli {
namespace {

constexpr std::int64_t slab_elements = power_of_two(17);
constexpr double least_weight = 1e-12;  // A smaller part of a kernel's sum drowns in rounding errors.

struct Terms {
  double colour;
  double opacity;
  double transparency;
};
constexpr std::int64_t term_count = 3;

Shape appended(Shape shape, std::int64_t last) {
  shape.push_back(last);
  return shape;
}

Shape without_last(const Shape& shape) { return {shape.begin(), shape.end() - 1}; }

Box shifted(Box box, const Shape& start) {
  for (std::size_t axis = 0; axis < box.start.size(); ++axis) box.start[axis] += start[axis];
  return box;
}

/// How many kernels lie along each axis of a result, which has `added` axes before the image's.
Shape stack_along(std::size_t rank, std::size_t added, const Filter& filter) {
  Shape stack = filter.stack();
  Shape counts(rank, 1);
  for (std::size_t axis = rank; axis-- > 0 && !stack.empty();) {
    if (axis >= added && std::ranges::count(filter.options.axes, static_cast<int>(axis - added)) > 0)
      continue;
    counts[axis] = stack.back();
    stack.pop_back();
  }
  return counts;
}

/// The stack with an axis of length 1 for the terms, which are the image's last batch axis.
Array spread_over_terms(const Filter& filter) {
  Shape shape = appended(filter.stack(), 1);
  std::ranges::copy(filter.taps(), std::back_inserter(shape));
  return copy_to(ConstView(filter.kernel.address(), filter.kernel.type(), shape));
}

}  // namespace

std::vector<KernelTraits> traits_of(const Filter& filter) {
  if (filter.built_in) return {{.sum = 1, .magnitude = 1, .is_blur = true}};
  std::vector<KernelTraits> kernels(element_count(filter.stack()));
  const auto* part = reinterpret_cast<const double*>(filter.kernel.data());
  const std::int64_t step = is_complex(filter.kernel.type()) ? 2 : 1;
  const std::int64_t taps = element_count(filter.taps());
  for (KernelTraits& traits : kernels) {
    for (std::int64_t tap = 0; tap < taps; ++tap, part += step) {
      traits.sum += *part;
      traits.magnitude += std::abs(*part);
    }
    if (filter.options.normalize) traits.magnitude /= std::abs(std::exchange(traits.sum, 1));
    traits.is_blur = traits.sum > 0 && traits.sum == traits.magnitude;
  }
  return kernels;
}

/// For each sample of a box, in C order.
struct AlphaTerms::Pixels {
  std::vector<double> colour;  ///< Not premultiplied, and less the fill value.
  std::vector<double> opacity;
  std::vector<std::uint8_t> is_alpha;
};

AlphaTerms::AlphaTerms(Samples& samples, const io::ImageHeader& result, Filter& filter)
    : samples_(samples),
      result_(result),
      axis_(alpha_axis(samples.header()).value()),
      kernels_(traits_of(filter)) {
  const std::size_t added = result.shape.size() - samples.header().shape.size();
  stack_ = stack_along(result.shape.size(), added, filter);
  const bool is_wide = element_count(filter.taps()) > 1;
  has_rim_ =
      is_wide && filter.options.mode == Mode::full && std::ranges::any_of(kernels_, &KernelTraits::is_blur);
  Shape plane = samples.header().shape;
  plane[axis_] = 1;
  double least = INFINITY;
  for (const Box& box : slabs(plane, slab_elements)) {
    for (const double alpha : alpha_of(box)) {
      least = std::min(least, alpha);
      opaque_ = std::max(opaque_, alpha);
    }
  }
  has_terms_ = least < opaque_ && opaque_ > 0 && is_wide;
  if (has_terms_ && stack_[added + axis_] > 1) {
    reject(
        "{}: the picture's alpha varies, and colours that take different kernels would each need their own; "
        "give one kernel for all, or convert the picture to .npy to filter alpha as a channel",
        filter.name);
  }
  if (has_terms_ && !filter.stack().empty()) filter.kernel = spread_over_terms(filter);
  // Colours are counted from the fill value, so that the outside adds nothing to any of the sums.
  if (has_terms_ && std::isfinite(filter.options.fill)) fill_ = std::exchange(filter.options.fill, 0);
  // The user did not ask for the float64 of a rim, so a device that lacks it is no cause to refuse.
  std::string& device = filter.options.device;
  if (!needs_float64(type()) || needs_float64(samples.header().type)) return;
  const Device* const named = device == "auto" ? device_from_environment() : &find_device(device);
  if (named != nullptr && !named->info.has_float64) device = "cpu";
}

Shape AlphaTerms::shape() const {
  return has_terms_ ? appended(samples_.header().shape, term_count) : samples_.header().shape;
}

ElementType AlphaTerms::type() const {
  const ElementType type = samples_.header().type;
  if (!has_terms_) return type;
  // On the rim of mode full only a blur's tails reach the image, and float32 loses the ratio of such sums.
  return has_rim_ || needs_float64(type) ? ElementType::float64 : ElementType::float32;
}

/// The samples of a box that may reach outside the image, or lie there.
std::vector<double> AlphaTerms::nearest(Box box) const {
  const Shape wanted = box.shape;
  const Shape& image = samples_.header().shape;
  for (std::size_t axis = 0; axis < image.size(); ++axis) {
    if (box.start[axis] < image[axis] - 1 && box.start[axis] + box.shape[axis] > 0) continue;
    box.start[axis] = std::clamp<std::int64_t>(box.start[axis], 0, image[axis] - 1);
    box.shape[axis] = 1;
  }
  const Array window(ElementType::float64, box.shape);
  convolution::tiled::read_window(
      {image, Boundary::nearest}, [&](const Shape& start, const View& part) { samples_.read(start, part); },
      box.start, window);
  Strides repeating = window.strides();
  for (std::size_t axis = 0; axis < image.size(); ++axis) repeating[axis] *= box.shape[axis] > 1 ? 1 : 0;
  std::vector<double> values(element_count(wanted));
  convert_on_host(ConstView(window.address(), window.type(), wanted, repeating), View(values.data(), wanted));
  return values;
}

/// That of each sample's pixel.
std::vector<double> AlphaTerms::alpha_of(Box box) const {
  box.start[axis_] = samples_.header().shape[axis_] - 1;
  return nearest(box);
}

AlphaTerms::Pixels AlphaTerms::pixels_of(const Box& box) const {
  Pixels pixels{nearest(box), alpha_of(box), {}};
  const std::int64_t run = element_count(std::span(box.shape).subspan(axis_ + 1));
  const std::int64_t last = samples_.header().shape[axis_] - 1;
  for (std::int64_t index = 0; index < std::ssize(pixels.colour); ++index) {
    double& opacity = pixels.opacity[index];
    double& colour = pixels.colour[index];
    opacity = opacity > 0 ? opacity / opaque_ : 0;
    if (result_.alpha == io::Alpha::premultiplied && opacity > 0) colour /= opacity;
    colour -= fill_;
    pixels.is_alpha.push_back(box.start[axis_] + index / run % box.shape[axis_] == last);
  }
  return pixels;
}

void AlphaTerms::read(const Shape& start, const View& destination) const {
  if (!has_terms_) return samples_.read(start, destination);
  const std::int64_t wanted = destination.shape().back();
  for (const Box& box : slabs(without_last(destination.shape()), slab_elements)) {
    const Pixels pixels = pixels_of(shifted(box, start));
    std::vector<Terms> terms(pixels.colour.size());
    for (std::size_t index = 0; index < terms.size(); ++index) {
      const double opacity = pixels.opacity[index];
      const double colour = opacity > 0 ? opacity * pixels.colour[index] : 0;
      // A gap has no weight either.
      terms[index] = std::isnan(colour) ? Terms{NAN, NAN, NAN} : Terms{colour, opacity, 1 - opacity};
    }
    const ConstView all(terms.data(), ElementType::float64, appended(box.shape, term_count));
    const Shape extents = appended(box.shape, wanted);
    convert_on_host(part_of(all, {appended(Shape(box.start.size(), 0), start.back()), extents}),
                    part_of(destination, {appended(box.start, 0), extents}));
  }
}

const KernelTraits& AlphaTerms::kernel_at(const Shape& output) const {
  std::int64_t index = 0;
  for (std::size_t axis = 0; axis < stack_.size(); ++axis)
    index = index * stack_[axis] + output[axis] % stack_[axis];
  return kernels_[index];
}

/// The samples under the centre of the one kernel that the outputs have.
Box AlphaTerms::centres_of(const Box& outputs) const {
  const Box box = result_.changes.offset.empty() ? outputs : shifted(outputs, result_.changes.offset);
  const auto rank = std::ssize(samples_.header().shape);
  return {{box.start.end() - rank, box.start.end()}, {box.shape.end() - rank, box.shape.end()}};
}

Array AlphaTerms::with_alpha_kept(const Box& box, const ConstView& sums) const {
  Array values = copy_to(sums);
  if (const std::optional<Box> part = alpha_within(result_, box)) {
    const std::vector<double> alpha = alpha_of(centres_of(shifted(*part, box.start)));
    convert_on_host(ConstView(alpha.data(), part->shape), part_of(values, *part));
  }
  return values;
}

Array AlphaTerms::from_terms(const Box& box, const ConstView& sums) const {
  const Pixels centres = pixels_of(centres_of(box));
  const KernelTraits& kernel = kernel_at(box.start);
  std::vector<Terms> terms(centres.colour.size());
  convert_on_host(sums, View(terms.data(), ElementType::float64, sums.shape()));
  Array values(ElementType::float64, box.shape);
  double* const samples = values.data<double>();
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const auto [colour, opacity, transparency] = terms[index];
    const bool is_blurred = kernel.is_blur && opacity + transparency > least_weight * kernel.sum;
    const double share = is_blurred ? opacity / (opacity + transparency) : centres.opacity[index];
    const double shown = is_blurred && share > 0
                             ? colour / share
                             : colour + (transparency == 0 ? 0 : transparency * centres.colour[index]);
    const double factor = result_.alpha == io::Alpha::premultiplied ? share : 1;
    samples[index] = centres.is_alpha[index] != 0 ? share * opaque_ : factor * (shown + fill_ * kernel.sum);
  }
  return values;
}

void AlphaTerms::finish(const Shape& start, const ConstView& sums,
                        const convolution::tiled::BoxWriter& write) const {
  const Shape shape = has_terms_ ? without_last(sums.shape()) : sums.shape();
  // A slab lies within one image of a bank and, if it has terms, has one kernel.
  const std::size_t added = shape.size() - samples_.header().shape.size();
  std::int64_t most = 1;
  for (std::size_t axis = shape.size(); axis-- > added && !(has_terms_ && stack_[axis] > 1);)
    most *= shape[axis];
  for (const Box& part : slabs(shape, std::min(most, slab_elements))) {
    const Box box = shifted(part, start);
    write(box.start,
          has_terms_
              ? from_terms(box, part_of(sums, {appended(part.start, 0), appended(part.shape, term_count)}))
              : with_alpha_kept(box, part_of(sums, part)));
  }
}

}  // namespace faltung::cli
