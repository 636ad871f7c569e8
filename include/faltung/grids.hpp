#pragma once

/// Lays one image's axes along another's, so that the two can be compared by index. Nothing is resampled.

#include <array>
#include <string>
#include <vector>

#include "faltung/view.hpp"

namespace faltung {

/// Where the voxels of an image lie. Each list has an entry for each axis, in the array's order, or none.
struct VoxelGrid {
  Shape shape;                       ///< Of up to three spatial axes.
  std::vector<double> spacing = {};  ///< In millimetres. Without it, the image has no geometry.
  /// Unit vectors in RAS, as in NIfTI; from ITK's LPS, negate the first two parts. Without them, the image
  /// has no position.
  std::vector<std::array<double, 3>> directions = {};
  std::array<double, 3> origin = {};  ///< The centre of the first voxel, in RAS.
  std::string name = {};              ///< For messages.
};

struct AlignOptions {
  /// Whether to compare by index, whatever the grids say, and with no spacing but the reference's.
  bool ignore_geometry = false;
  /// Whether distances are to be measured, which needs axes at right angles.
  bool distances = false;
};

struct GridAlignment {
  /// For each of the reference's axes, the prediction's that runs along it, or -1 for one of length 1 that
  /// the prediction lacks.
  std::vector<int> axes;
  std::vector<bool> is_flipped;
  /// Along the reference's axes: its own, else the prediction's, else none.
  std::vector<double> spacing;
  int prediction_rank = 0;
  bool is_by_position = false;  ///< Otherwise the axes are paired by index.
};

/// If both grids have a position, the prediction's axes are reordered and flipped. Then, as far as both say
/// where their voxels lie, the corners must agree within 1% of a voxel. An image with no geometry is refused
/// against one that has it if its shape also fits with the axes reversed.
[[nodiscard]] GridAlignment align_grids(const VoxelGrid& prediction, const VoxelGrid& reference,
                                        const AlignOptions& options = {});

/// The same voxels along the reference's axes. The view's last axes are its grid's, and any others stay.
[[nodiscard]] ConstView reoriented(const ConstView& prediction, const GridAlignment& alignment);

}  // namespace faltung
