#pragma once

#include "runtime/accelerator.hpp"

namespace faltung::cuda {

/// Throws with the reason if there are none.
[[nodiscard]] std::vector<std::unique_ptr<Accelerator>> find_devices();

}  // namespace faltung::cuda
