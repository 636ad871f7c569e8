#pragma once

/// This program stands in for NVIDIA's driver and NVRTC, as far as finding and describing devices goes. It
/// hides the real ones, and OpenCL.

#include <filesystem>
#include <vector>

namespace faltung::test {

struct Machine {
  int driver_version = 13000;
  std::vector<int> cards = {90};  ///< Their capabilities.
  /// Any file in here that has the name of NVRTC 12 or 13 loads as that.
  std::filesystem::path folder = {};
};

[[nodiscard]] Machine& machine();

/// As `dlopen` does outside this program.
[[nodiscard]] void* open_real_library(const char* name);

}  // namespace faltung::test
