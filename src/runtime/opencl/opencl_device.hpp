#pragma once

#include "runtime/accelerator.hpp"

namespace faltung::opencl {

/// GPUs come first. Throws with the reason if there are none.
[[nodiscard]] std::vector<std::unique_ptr<Accelerator>> find_devices();

}  // namespace faltung::opencl
