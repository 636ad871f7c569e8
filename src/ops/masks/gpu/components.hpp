#pragma once

#include <vector>

#include "ops/masks/gpu/launcher.hpp"

namespace faltung::masks::gpu {

/// All that `connect_on_gpu` and its result may launch.
[[nodiscard]] std::vector<ProgramSource> component_programs(const Launcher& launcher);

}  // namespace faltung::masks::gpu
