#pragma once

#include "ops/masks/engine.hpp"

namespace faltung::masks::cpu {

[[nodiscard]] Samples measure_on_cpu(const Pair& pair, const Layer& layer, const SurfaceGrid& grid,
                                     const Advance& advance);

}  // namespace faltung::masks::cpu
