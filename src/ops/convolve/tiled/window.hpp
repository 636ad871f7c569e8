#pragma once

#include <functional>

#include "faltung/convolve.hpp"

namespace faltung::convolution::tiled {

/// Fills a host view of any type and strides with the image's box of that shape that begins at `start`.
using BoxReader = std::function<void(const Shape& start, const View& destination)>;

/// An image that goes on beyond its edges by a boundary rule.
struct ExtendedImage {
  Shape shape;
  Boundary boundary = Boundary::constant;
  double fill = 0;
};

/// Fills `window`, a host view, with the box that begins at `start`. The box must touch the image.
void read_window(const ExtendedImage& image, const BoxReader& read, const Shape& start, const View& window);

/// The image's type if that holds the fill value, and else the type in which the sums would see both.
[[nodiscard]] ElementType window_type(ElementType image, double fill, ElementType sum_type);

}  // namespace faltung::convolution::tiled
