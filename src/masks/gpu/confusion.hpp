#pragma once

#include "masks/gpu/launcher.hpp"

namespace faltung::masks {

[[nodiscard]] ProgramSource confusion_program(const Launcher& launcher);

/// `Engine::confuse`.
[[nodiscard]] std::vector<LabelPair> confuse_on_gpu(const Launcher& launcher);

}  // namespace faltung::masks
