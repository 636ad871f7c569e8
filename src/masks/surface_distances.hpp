#pragma once

#include <span>

#include "faltung/compare.hpp"
#include "masks/engine.hpp"

namespace faltung::masks {

/// Gives distances to the scores that have voxels in both masks. `present` lists the labels that occur,
/// ascending.
void measure_surfaces(Engine& engine, std::span<Score> scores, std::span<const std::int64_t> present,
                      const Spacing& spacing, const CompareOptions& options);

/// Of masks of which at least one is empty.
[[nodiscard]] SurfaceDistances distances_without_surface(const Counts& counts);

}  // namespace faltung::masks
