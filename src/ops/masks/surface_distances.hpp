#pragma once

#include <span>

#include "faltung/compare.hpp"
#include "ops/masks/engine.hpp"

namespace faltung::masks {

/// Two masks, by the labels that make them up.
struct Structure {
  std::vector<std::int64_t> predicted, actual;
  double tolerance = 0;
};

/// Takes one pass over the pair for structures that share no label. `on_progress` may be empty.
[[nodiscard]] std::vector<SurfaceDistances> measure_surfaces(Engine& engine,
                                                             std::span<const Structure> structures,
                                                             const Spacing& spacing, Convention convention,
                                                             const std::function<bool(double)>& on_progress);

}  // namespace faltung::masks
