#include "program/devices.hpp"

#include "runtime/registry.hpp"

namespace faltung::bench {

std::vector<DeviceInfo> devices_for(const std::vector<std::string>& names) {
  std::vector<DeviceInfo> chosen;
  if (!names.empty() && names != std::vector<std::string>{"auto"}) {
    for (const std::string& name : names) chosen.push_back(find_device(name).info);
    return chosen;
  }
  if (const Device* device = device_from_environment()) return {device->info};
  chosen = devices();
  std::erase_if(chosen, [](const DeviceInfo& device) { return !device.is_gpu && device.id != "cpu"; });
  return chosen;
}

}  // namespace faltung::bench
