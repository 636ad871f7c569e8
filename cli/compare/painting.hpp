#pragma once

/// Makes label volumes of a 3D Slicer file's segments. `layers` has an axis of layers, then three of space.

#include <span>

#include "faltung/array.hpp"
#include "io/medical/slicer_segments.hpp"

namespace faltung::cli {

using Paint = std::uint16_t;

struct Stroke {
  const io::Segment* segment = nullptr;
  Paint paint = 0;
};

/// Zeros in the shape of one layer.
[[nodiscard]] Array blank_canvas(const ConstView& layers);

/// Returns whether it covered any paint.
bool paint_segments(const ConstView& layers, std::span<const Stroke> strokes, const Array& canvas);

/// Whether a layer holds a value that is neither 0 nor a segment's.
[[nodiscard]] bool has_stray_values(const ConstView& layers, std::span<const io::Segment> segments);

}  // namespace faltung::cli
