#pragma once

#include "faltung/array.hpp"
#include "io/image_header.hpp"
#include "io/png/layout.hpp"

namespace faltung::io::png {

/// How an image lies in the pictures of a PNG.
struct Picture {
  Layout layout;
  std::size_t rows_axis = 0;  ///< That of the columns follows it.
  bool is_planar = false;     ///< Each colour comes whole before the next.
  bool is_premultiplied = false;
  /// Of a leading axis of time or of separate images, or else empty: how long each frame is shown.
  std::string delay = {};
  std::int64_t frames = 1;
};

/// Refuses a shape or type that PNG cannot hold.
[[nodiscard]] Picture picture_of(const ImageHeader& header);

/// One frame's `samples` as rows x columns x channels, with colours that are not multiplied by alpha. They
/// are changed in place.
[[nodiscard]] View as_png_pixels(const Array& samples, const Picture& picture);

}  // namespace faltung::io::png
