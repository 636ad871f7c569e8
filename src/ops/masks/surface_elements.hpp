#pragma once

#include "ops/masks/surface_grid.hpp"

namespace faltung::masks {

/// The area of the marching-cubes surface in a cube of eight voxel centres. Bit 4z + 2y + x of the index says
/// whether that corner is inside.
[[nodiscard]] std::array<double, 256> element_areas(const Spacing& spacing);

}  // namespace faltung::masks
