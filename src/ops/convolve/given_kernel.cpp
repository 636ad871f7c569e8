#include "ops/convolve/given_kernel.hpp"

#include <limits>

#include "core/axes.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/convolve/default_axes.hpp"
#include "ops/convolve/kernels/lines.hpp"

namespace faltung::convolution {
namespace {

/// Whoever took it for a tap would refuse it.
constexpr double no_tap = std::numeric_limits<double>::quiet_NaN();

}  // namespace

GivenKernel::GivenKernel(kernels::Lines lines)
    : ConstView(&no_tap, kernels::shape_of(lines), Strides(lines.size(), 0)),
      lines_(std::make_shared<const kernels::Lines>(std::move(lines))) {}

GivenKernel::GivenKernel(const kernels::Kernel& kernel, std::size_t rank)
    : GivenKernel(kernel.is_separable() ? GivenKernel(kernel.lines(rank)) : GivenKernel(kernel.taps(rank))) {
  is_described_ = true;
}

std::vector<int> axes_for(const kernels::Kernel& kernel, const Shape& image, const std::vector<int>& named) {
  if (!named.empty()) return distinct_axes(named, static_cast<int>(image.size()), "an image");
  const std::size_t rank = kernel.rank() == 0 ? image.size() : kernel.rank();
  if (rank > image.size()) {
    reject("the kernel has {} for {} axes, but the image ({}) has {}",
           kernel.is_built_in() ? "widths" : "lines", rank, to_string(image), image.size());
  }
  if (rank == 2 || kernel.is_built_in()) refuse_possible_colour(image, rank, "axes");
  return last_axes(image.size(), rank);
}

ConvolutionOptions options_for(const kernels::Kernel& kernel, const Shape& image,
                               ConvolutionOptions options) {
  options.axes = axes_for(kernel, image, options.axes);
  // A built-in smooths, and zeros outside would darken the edges, or all of a thin volume.
  if (!options.boundary && kernel.is_built_in() && options.mode == Mode::same && options.fill == 0)
    options.boundary = Boundary::reflect;
  return options;
}

}  // namespace faltung::convolution
