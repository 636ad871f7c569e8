#pragma once

#include "faltung/device.hpp"

namespace faltung::cli {

/// Runs every known-answer test on a device other than the CPU, and prints a line for each. Returns how many
/// failed.
[[nodiscard]] int check_device(const DeviceInfo& info);

}  // namespace faltung::cli
