#pragma once

#include <span>

#include "faltung/compare.hpp"
#include "ops/masks/surface_grid.hpp"

namespace faltung::masks {

/// From the samples of the prediction's surface and of the reference's, which it may reorder.
[[nodiscard]] SurfaceDistances summarise(std::span<Sample> predicted, std::span<Sample> actual,
                                         Convention convention, double tolerance);

/// Where one surface is empty, or both are.
[[nodiscard]] SurfaceDistances distances_without_surface(bool are_both_empty);

}  // namespace faltung::masks
