#include "deconvolve/task.hpp"

#include <algorithm>
#include <span>

#include "convolve/channels.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "deconvolve/aspect.hpp"
#include "files/samples.hpp"

namespace faltung::cli {
namespace {

io::ImageHeader without_alpha(io::ImageHeader image) {
  if (const std::optional<std::size_t> axis = alpha_axis(image)) --image.shape[*axis];
  image.alpha = io::Alpha::none;
  return image;
}

/// Dyes differ in brightness, and so in when to stop. A photograph's colours stay together, or edges would
/// get fringes.
Array for_each_channel(const GivenPsf& psf, const io::ImageHeader& image) {
  const std::size_t axis = image.axes.rfind('C');
  if (psf.taps.rank() > psf.axes.size() || axis == std::string::npos || image.shape[axis] < 2 ||
      std::ranges::count(psf.axes, axis) > 0)
    return psf.taps;
  Shape shape = psf.taps.shape();
  Strides strides = psf.taps.strides();
  shape.insert(shape.begin(), image.shape[axis]);
  strides.insert(strides.begin(), 0);
  return paired_with_channels({copy_to({psf.taps.address(), psf.taps.type(), shape, strides}), "C"}, image,
                              psf.axes);
}

/// A stack that widened the result would make the file's description false.
void require_one_psf_for_each(const GivenPsf& psf, const Shape& image) {
  auto axis = std::ssize(image);
  for (auto place = std::ssize(psf.taps.shape()) - std::ssize(psf.axes); place-- > 0;) {
    --axis;
    while (std::ranges::count(psf.axes, axis) > 0) --axis;
    const std::int64_t count = psf.taps.shape()[place];
    if (axis >= 0 && (count == 1 || count == image[axis])) continue;
    reject(
        "the PSF ({}) has more axes than --axes names, and the others do not match those of the image ({})",
        to_string(psf.taps.shape()), to_string(image));
  }
}

}  // namespace

Task::Task(const io::ImageHeader& image, const PsfArgument& argument, DeconvolutionOptions given)
    : type(image.type),
      shape(without_alpha(image).shape),
      psf(argument.fitted_to(without_alpha(image), given.axes)),
      options(std::move(given)) {
  psf.taps = for_each_channel(psf, without_alpha(image));
  require_one_psf_for_each(psf, shape);
  options.axes = psf.axes;
  options.spacing = psf.image_spacing;
  options.psf_spacing = psf.psf_spacing;
  if (!options.spacing.empty()) return;
  // Total variation weighs each axis by the voxel's side.
  for (const int axis : psf.axes) options.spacing.push_back(aspect_of(image, axis, psf.axes.back()));
}

bool Task::has_plan_of(const Task& other) const {
  const auto key = [](const Task& task) {
    return std::tie(task.type, task.shape, task.psf.taps.shape(), task.options.axes, task.options.spacing,
                    task.options.psf_spacing);
  };
  const auto bytes = [](const Array& taps) {
    return std::span(taps.data(), taps.size() * size_of(taps.type()));
  };
  return key(*this) == key(other) && std::ranges::equal(bytes(psf.taps), bytes(other.psf.taps));
}

}  // namespace faltung::cli
