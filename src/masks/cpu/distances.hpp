#pragma once

#include <vector>

#include "masks/engine.hpp"

namespace faltung::masks {

/// The squared distances from the voxels of the prediction's surface, and from those of the reference's.
[[nodiscard]] std::array<std::vector<double>, 2> squared_distances(const Pair& pair,
                                                                   const Structure& structure,
                                                                   const Spacing& spacing);

}  // namespace faltung::masks
