#pragma once

/// Vectors in the patient's space, and how a reader puts them into an image's description.

#include <cmath>

#include "core/world_vectors.hpp"
#include "io/image_header.hpp"

namespace faltung::io {

using world::cross;
using world::direction_of;
using world::dot;
using world::length_of;
using world::moved;
using world::perpendicular_to;
using world::scaled;

/// Between our RAS and the LPS of ITK and DICOM, either way. No zero gets a sign.
[[nodiscard]] inline WorldVector swap_lps(const WorldVector& a) { return {0 - a[0], 0 - a[1], a[2] + 0}; }

/// ITK's default direction for x, y or z, which is the identity in LPS.
[[nodiscard]] WorldVector default_direction(std::size_t axis);

/// A header's spacing, whatever its sign. Zero, NaN and infinity give no scale.
[[nodiscard]] AxisScale scale_of_step(double step, const std::string& unit);

/// Also gives the spatial axes a start if they have their default directions. The header has its scales.
void set_pose(ImageHeader& header, Pose pose);

}  // namespace faltung::io
