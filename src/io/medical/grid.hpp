#pragma once

/// Where the voxels of an image lie in the world, whatever its format.

#include <string_view>

#include "io/image_file.hpp"
#include "io/medical/world.hpp"

namespace faltung::io {

/// What a file says about where its voxels are.
enum class Placement { nothing, spacing, position };

/// Always three axes, fastest first. Those that the image lacks have length 1 and are at right angles.
struct Grid {
  Placement placement = Placement::nothing;
  std::vector<int> image_axes;  ///< Which of the image's axes the first ones are.
  std::array<std::int64_t, 3> extents{1, 1, 1};
  /// In millimetres. Without a position, a step that is unknown or no length is 1.
  std::array<double, 3> spacing{1, 1, 1};
  bool has_lengths = false;  ///< Some step is a length. It takes all of them to place the voxels.
  std::array<WorldVector, 3> directions{};
  WorldVector origin{};

  [[nodiscard]] std::size_t rank() const { return image_axes.size(); }
  [[nodiscard]] WorldVector step(std::size_t axis) const {
    return scaled(directions.at(axis), spacing.at(axis));
  }

  /// Whether the cosine between any two axes is at most `tolerance`.
  [[nodiscard]] bool is_orthogonal(double tolerance) const;

  /// Whether so many of the world's coordinates are enough, and the rest zero.
  [[nodiscard]] bool fits_in(std::size_t coordinates) const;
};

/// Of the last three spatial axes.
[[nodiscard]] Grid grid_of(const ImageHeader& header);

/// Whether the format has a calibration, but one that is too plain for the image's pose.
[[nodiscard]] bool loses_pose(Format format, const ImageHeader& header);

/// For a format that holds the channels of a voxel, then space, then the rest.
struct StoredOrder {
  std::int64_t channels = 1;
  /// Fastest first: at least `least_spatial` spatial axes, and three if others follow.
  Shape extents;
  /// Of those others, in seconds or without a unit.
  std::vector<AxisScale> later_scales;
};

[[nodiscard]] StoredOrder stored_order(const ImageHeader& header, const Grid& grid, std::size_t least_spatial,
                                       std::string_view format);

}  // namespace faltung::io
