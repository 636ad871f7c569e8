#pragma once

#include "runtime/device.hpp"

namespace faltung {

/// Fused multiply-adds a second. Cards do float64 at anything from all to a 64th of their rate of float32, so
/// where the driver does not say, the first call measures that share, and the cache folder keeps it.
[[nodiscard]] double float64_rate(const Device& device);

}  // namespace faltung
