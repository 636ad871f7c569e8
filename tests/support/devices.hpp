#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faltung/device.hpp"

namespace faltung::test {

/// The ids in `FALTUNG_TEST_DEVICES`, present or not, so that an absent one fails its tests. Where the
/// variable is unset, those of all devices. "cuda" and "opencl" come back as "cuda:0" and "opencl:0".
[[nodiscard]] std::vector<std::string> devices_under_test();

/// The same without the CPU.
[[nodiscard]] std::vector<std::string> accelerators_under_test();

[[nodiscard]] std::optional<DeviceInfo> find_device_info(const std::string& id);

/// `text` with an underscore for each character that a test's name cannot hold.
[[nodiscard]] std::string as_test_name(std::string text);

/// The methods in an operation's table that the device has, without "auto".
template <class Planner>
[[nodiscard]] std::vector<std::string> methods_of(const Planner& planner, const std::string& device) {
  std::vector<std::string> names;
  for (const auto& method : planner.methods) {
    if ((device == "cpu" ? method.on_cpu : method.on_gpu) != nullptr) names.emplace_back(method.name);
  }
  return names;
}

}  // namespace faltung::test
