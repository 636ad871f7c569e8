#include "convolve/channels.hpp"

#include <algorithm>
#include <cstring>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "files/samples.hpp"

namespace faltung::cli {
namespace {

std::int64_t channels_along(const io::ImageHeader& image, std::size_t axis) {
  return image.shape[axis] - (alpha_axis(image) == axis ? 1 : 0);
}

/// An image may have both channels and colours, and then the kernel's letter chooses.
std::size_t channel_axis(const io::ImageHeader& image, char letter) {
  for (const char wanted : {letter, letter == 'C' ? 'S' : 'C'}) {
    for (std::size_t axis = image.axes.size(); axis-- > 0;) {
      if (image.axes[axis] == wanted && channels_along(image, axis) > 1) return axis;
    }
  }
  return std::string::npos;
}

}  // namespace

Array paired_with_channels(const io::Kernel& kernel, const io::ImageHeader& image,
                           const std::vector<int>& axes) {
  if (kernel.stack_axes.empty()) return kernel.taps;
  const Shape& shape = kernel.taps.shape();
  if (kernel.stack_axes != "C" && kernel.stack_axes != "S") {
    reject(
        "the kernel ({}) has the axes {} besides those in space, and only one axis of channels pairs with "
        "the image's; to use it as a stack, give --axes",
        to_string(shape), kernel.stack_axes);
  }
  const std::size_t axis = channel_axis(image, kernel.stack_axes.front());
  if (axis == std::string::npos) {
    reject("the kernel has {} channels, but the image ({}) {}; to use them as a stack, give --axes",
           shape.front(), to_string(image.shape),
           image.spatial_axes().size() == image.shape.size() ? "names no axis of channels, and so has 1"
                                                             : "has 1");
  }
  if (channels_along(image, axis) != shape.front()) {
    reject("the kernel has {} channels, but the image has {}; expected as many, or one for all",
           shape.front(), channels_along(image, axis));
  }
  Shape stack{image.shape[axis]};
  for (int later = static_cast<int>(axis) + 1; later < std::ssize(image.shape); ++later) {
    if (std::ranges::count(axes, later) == 0) stack.push_back(1);
  }
  stack.insert(stack.end(), shape.begin() + 1, shape.end());
  Array paired(kernel.taps.type(), stack);
  const std::int64_t bytes = kernel.taps.size() / shape.front() * size_of(paired.type());
  for (std::int64_t channel = 0; channel < stack.front(); ++channel) {
    std::memcpy(paired.data() + channel * bytes,
                kernel.taps.data() + std::min(channel, shape.front() - 1) * bytes, bytes);
  }
  return paired;
}

}  // namespace faltung::cli
