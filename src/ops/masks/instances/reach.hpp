#pragma once

// Which voxels count as neighbours, told row by row. A dilated mask is never made: that two dilations touch
// says only that two voxels are within some reach of each other.

#include <cstdint>
#include <vector>

#include "ops/masks/engine.hpp"

namespace faltung::masks {

/// In the row that lies `z` and `y` away, the voxels up to `x` away on either side.
struct RowReach {
  std::int32_t z = 0;
  std::int32_t y = 0;
  std::int32_t x = 0;
};

/// In C order, and only rows that fit the shape.
using Reach = std::vector<RowReach>;

/// The voxels that one voxel covers after `steps` dilations by its 18 neighbours across faces and edges.
[[nodiscard]] Reach dilated_reach(int steps, const Point& shape);

/// The voxels whose dilations would overlap this one's or touch it, if only at a corner. Rows after the
/// voxel's own are left out, as they see it in turn.
[[nodiscard]] Reach joining_reach(int steps, const Point& shape);

}  // namespace faltung::masks
