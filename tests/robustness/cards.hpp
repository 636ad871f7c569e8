#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace faltung::test {

/// A card that is not at hand.
struct Card {
  std::string name;
  std::string architecture;
  std::int64_t shared_bytes;
  std::int64_t group_size;
  std::int64_t argument_bytes;
  double float64_share;  ///< Of the rate of float32, and 0 without float64.

  /// `device`, with no more than this card has. Only an NVIDIA device takes its architecture, since that
  /// decides the compiler's options.
  [[nodiscard]] Device imposed_on(Device device) const {
    if (device.architecture.starts_with("sm_")) device.architecture = architecture;
    if (!architecture.starts_with("sm_")) device.capabilities.starts_groups_in_order = false;
    device.limits.unit_shared_bytes = 0;
    device.limits.shared_bytes = std::min(device.limits.shared_bytes, shared_bytes);
    device.limits.group_size = std::min(device.limits.group_size, group_size);
    device.limits.argument_bytes = std::min(device.limits.argument_bytes, argument_bytes);
    device.info.has_float64 = device.info.has_float64 && float64_share > 0;
    device.rates.float64_fmas = float64_share * device.rates.float32_fmas;
    return device;
  }
};

/// First the least that OpenCL 1.2 promises, with the groups of AMD's and Intel's cards.
[[nodiscard]] inline std::vector<Card> cards() {
  return {{"least", "least", 32 << 10, 256, 1024, 0},
          {"nvidia_opencl", "sm_89", (48 << 10) - 64, 1024, 4096, 1.0 / 64},
          {"sm_75", "sm_75", 64 << 10, 1024, 4096, 1.0 / 32},
          {"sm_86", "sm_86", 99 << 10, 1024, 4096, 1.0 / 64}};
}

}  // namespace faltung::test
