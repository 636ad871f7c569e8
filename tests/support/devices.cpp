#include "support/devices.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sstream>

namespace faltung::test {

std::vector<std::string> devices_under_test() {
  std::vector<std::string> ids;
  const char* named = std::getenv("FALTUNG_TEST_DEVICES");
  std::istringstream list(named == nullptr ? "" : named);
  for (std::string id; std::getline(list >> std::ws, id, ',');) {
    ids.push_back(id == "cuda" || id == "opencl" ? id + ":0" : id);
  }
  if (ids.empty()) {
    for (const DeviceInfo& device : devices()) ids.push_back(device.id);
  }
  return ids;
}

std::vector<std::string> accelerators_under_test() {
  std::vector<std::string> ids = devices_under_test();
  std::erase(ids, "cpu");
  return ids;
}

std::optional<DeviceInfo> find_device_info(const std::string& id) {
  for (const DeviceInfo& device : devices()) {
    if (device.id == id) return device;
  }
  return std::nullopt;
}

std::string as_test_name(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

}  // namespace faltung::test
