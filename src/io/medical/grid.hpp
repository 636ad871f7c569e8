#pragma once

/// Where the voxels of an image lie in the world, whatever its format.

#include <cmath>
#include <optional>
#include <string_view>

#include "io/image_header.hpp"
#include "io/medical/metadata.hpp"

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

/// The axis along which neighbours are `step` apart.
[[nodiscard]] MedicalMetadata::Axis axis_of_step(const WorldVector& step);

/// Nothing for a word that is no known unit of length.
[[nodiscard]] std::optional<double> millimetres_in(std::string_view unit);

/// Always three axes, fastest first. Those that the image lacks have length 1 and are at right angles.
struct Grid {
  Placement placement = Placement::nothing;
  std::vector<int> image_axes;  ///< Which of the image's axes the first ones are.
  std::array<std::int64_t, 3> extents{1, 1, 1};
  std::array<double, 3> spacing{1, 1, 1};
  std::array<WorldVector, 3> directions{};
  WorldVector origin{};
  double time_step = 1;

  [[nodiscard]] std::size_t rank() const { return image_axes.size(); }
  [[nodiscard]] WorldVector step(std::size_t axis) const {
    return scaled(directions.at(axis), spacing.at(axis));
  }

  /// Whether the cosine between any two axes is at most `tolerance`.
  [[nodiscard]] bool is_orthogonal(double tolerance) const;

  /// Whether so many of the world's coordinates are enough, and the rest zero.
  [[nodiscard]] bool fits_in(std::size_t coordinates) const;
};

/// Of the last three spatial axes, moved by the header's offset. ImageJ and OME files give their spacing.
[[nodiscard]] Grid grid_of(const ImageHeader& header);

/// The extents, fastest first, for a format that holds the channels of a voxel, then space, then the rest.
struct StoredOrder {
  std::int64_t channels = 1;
  Shape extents;  ///< Of at least `least_spatial` spatial axes, and of three if others follow.
};

[[nodiscard]] StoredOrder stored_order(const ImageHeader& header, const Grid& grid, std::size_t least_spatial,
                                       std::string_view format);

}  // namespace faltung::io
