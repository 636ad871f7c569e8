#pragma once

// Facts about NVIDIA's architectures that its drivers do not report. `capability` is 90 for sm_90.

namespace faltung {

/// As the scans of NVIDIA's own library assume.
constexpr bool nvidia_starts_groups_in_order = true;

constexpr int nvidia_lanes_per_unit(int capability) {
  return capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
}

constexpr int nvidia_threads_per_unit(int capability) {
  if (capability == 75) return 1024;
  return (capability >= 86 && capability <= 89) || capability > 100 ? 1536 : 2048;
}

constexpr int nvidia_groups_per_unit(int capability) {
  if (capability == 75 || (capability >= 86 && capability <= 88)) return 16;
  return capability == 89 || capability >= 110 ? 24 : 32;
}

/// The chips with stacked memory and float64 at half the rate of float32.
constexpr bool is_nvidia_data_centre_chip(int capability) {
  return capability >= 60 && capability <= 100 && capability % 10 == 0;
}

/// Products of float16 that are summed in float32, by one unit in one cycle. Only on sm_90 do whole groups
/// multiply. Outside data centres the rate is that of the consumer cards.
constexpr int nvidia_matrix_fmas_per_unit(int capability) {
  if (capability < 80) return 0;
  if (!is_nvidia_data_centre_chip(capability)) return 256;
  return capability == 90 ? 2048 : 1024;
}

}  // namespace faltung
