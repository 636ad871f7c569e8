#pragma once

#include <cstdint>
#include <string>

#include "faltung/device.hpp"

namespace faltung {

/// What a kernel may ask of a device. It means nothing on the CPU, which runs no kernels.
struct Limits {
  std::int64_t shared_bytes = 0;  ///< For one group.
  std::int64_t group_size = 0;
  std::int64_t argument_bytes = 0;
  std::int64_t allocation_bytes = 0;
  std::int64_t texture_elements = 0;

  // Solvers size their groups by these. Where a driver does not say, they are those of most GPUs.
  std::int64_t unit_registers = 65536;  ///< Of 32 bits, for all the threads on one compute unit.
  std::int64_t thread_registers = 255;
  std::int64_t lanes = 32;             ///< The threads that run in step.
  std::int64_t bank_row_bytes = 128;   ///< One word from each bank of shared memory.
  std::int64_t unit_shared_bytes = 0;  ///< Only where it is known to be far more than one group may use.
};

/// Rough peak rates for the planner's estimates. On the CPU, arithmetic is that of one thread.
struct Rates {
  double memory_bytes = 0;  ///< A second, counting reads and writes.
  double float32_fmas = 0;
  double float64_fmas = 0;  ///< On a GPU, ask `float64_rate`, which measures it where it is only a guess.
  bool is_float64_guessed = false;
  double matrix_fmas = 0;  ///< Of the products in kernels/dialect/matrix.cl, or 0 without tensor cores.
};

struct Capabilities {
  /// No group starts before those with lower numbers, so it may wait for them.
  bool starts_groups_in_order = false;
  /// A texture keeps its memory alive, and is cheap to drop. If not, dropping one waits for the device.
  bool textures_hold_memory = false;
};

struct Device {
  Memory memory = Memory::host;
  DeviceInfo info;
  /// What devices that share tuning data have in common, such as "sm_90" or "avx2".
  std::string architecture;
  Limits limits;
  Rates rates;
  Capabilities capabilities = {};
  bool has_untried_driver = false;  ///< See runtime/kernel_family.hpp.
};

}  // namespace faltung
