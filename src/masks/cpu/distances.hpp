#pragma once

#include "masks/engine.hpp"

namespace faltung::masks {

[[nodiscard]] Samples measure_on_cpu(const Pair& pair, const Layer& layer, const SurfaceGrid& grid,
                                     const Advance& advance);

}  // namespace faltung::masks
