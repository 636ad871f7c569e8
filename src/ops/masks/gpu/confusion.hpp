#pragma once

#include "ops/masks/gpu/launcher.hpp"

namespace faltung::masks::gpu {

[[nodiscard]] ProgramSource confusion_program(const Launcher& launcher);

/// `Engine::confuse`.
[[nodiscard]] std::vector<LabelPair> confuse_on_gpu(const Launcher& launcher);

}  // namespace faltung::masks::gpu
