#pragma once

#include <cstdint>
#include <string>

#include "faltung/device.hpp"

namespace faltung {

/// What a kernel may ask of a device. All zero on the CPU, which runs no kernels.
struct Limits {
  std::int64_t shared_bytes = 0;  ///< For one group.
  std::int64_t group_size = 0;
  std::int64_t argument_bytes = 0;
  std::int64_t allocation_bytes = 0;
  std::int64_t texture_elements = 0;
};

/// Rough peak rates for the planner's estimates. On the CPU, arithmetic is that of one thread.
struct Rates {
  double memory_bytes = 0;  ///< A second, counting reads and writes.
  double float32_fmas = 0;
  double float64_fmas = 0;
};

struct Device {
  Memory memory = Memory::host;
  DeviceInfo info;
  /// What devices that share tuning data have in common, such as "sm_90" or "avx2".
  std::string architecture;
  Limits limits;
  Rates rates;
};

}  // namespace faltung
