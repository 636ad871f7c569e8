#pragma once

/// The devices that `faltung bench` and `faltung tune` work on.

#include <string>
#include <vector>

#include "commands.hpp"
#include "faltung/device.hpp"

namespace faltung::bench {

void add_devices_option(CLI::App& command, std::vector<std::string>& devices);

/// The named devices; by default `FALTUNG_DEVICE`, or else the CPU and every GPU.
[[nodiscard]] std::vector<DeviceInfo> devices_for(const std::vector<std::string>& names);

}  // namespace faltung::bench
