#pragma once

#include <cmath>

#include "io/image_header.hpp"
#include "io/units.hpp"

namespace faltung::cli {

/// A voxel's side along `axis` over that along `other`, or 1 where the file does not say.
[[nodiscard]] inline double aspect_of(const io::ImageHeader& image, int axis, int other) {
  const io::AxisScale along = image.scale_of(axis);
  const io::AxisScale across = image.scale_of(other);
  const double factor = along.unit == across.unit ? 1 : io::unit_factor(along.unit, across.unit).value_or(0);
  const double aspect = factor * along.step / across.step;
  return std::isnormal(aspect) ? aspect : 1;
}

}  // namespace faltung::cli
