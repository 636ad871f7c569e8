#pragma once

/// Vectors in the patient's space, and how a reader puts them into an image's description.

#include <cmath>

#include "io/image_header.hpp"

namespace faltung::io {

[[nodiscard]] inline double dot(const WorldVector& a, const WorldVector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
[[nodiscard]] inline double length_of(const WorldVector& a) { return std::sqrt(dot(a, a)); }
[[nodiscard]] inline WorldVector scaled(const WorldVector& a, double factor) {
  return {a[0] * factor, a[1] * factor, a[2] * factor};
}
[[nodiscard]] inline WorldVector moved(const WorldVector& a, const WorldVector& direction, double distance) {
  return {a[0] + direction[0] * distance, a[1] + direction[1] * distance, a[2] + direction[2] * distance};
}
[[nodiscard]] inline WorldVector cross(const WorldVector& a, const WorldVector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Between our RAS and the LPS of ITK and DICOM, either way. No zero gets a sign.
[[nodiscard]] inline WorldVector swap_lps(const WorldVector& a) { return {0 - a[0], 0 - a[1], a[2] + 0}; }

/// ITK's default direction for x, y or z, which is the identity in LPS.
[[nodiscard]] WorldVector default_direction(std::size_t axis);

/// Zero for a vector that has no usable length.
[[nodiscard]] WorldVector direction_of(const WorldVector& step);

/// A header's spacing, whatever its sign. Zero, NaN and infinity give no scale.
[[nodiscard]] AxisScale scale_of_step(double step, const std::string& unit);

/// Also gives the spatial axes a start if they have their default directions. The header has its scales.
void set_pose(ImageHeader& header, Pose pose);

}  // namespace faltung::io
