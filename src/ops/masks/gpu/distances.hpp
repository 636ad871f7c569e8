#pragma once

#include "ops/masks/gpu/launcher.hpp"

namespace faltung::masks::gpu {

/// The programs that find the patches, describe them, and search them.
[[nodiscard]] ProgramSource surface_program(const Launcher& launcher, const SurfaceGrid& grid);
[[nodiscard]] ProgramSource heads_program(const Launcher& launcher, const SurfaceGrid& grid);
[[nodiscard]] ProgramSource distance_program(const Launcher& launcher, const SurfaceGrid& grid);

[[nodiscard]] Samples measure_on_gpu(const Launcher& launcher, const Layer& layer, const SurfaceGrid& grid,
                                     const Advance& advance);

}  // namespace faltung::masks::gpu
