#pragma once

// A driver that the project has not tried must get a small problem right before it may run a family of
// kernels. The verdict is kept for the process and in the cache folder. A tried driver has no faults.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/device.hpp"

namespace faltung {

/// The kernels that one known-answer test vouches for.
struct KernelFamily {
  std::string_view operation;
  /// Takes a device's id and the method. Throws `WrongAnswer`, or what the library does. Null for no kernels.
  void (*test)(const std::string& device, const std::string& method) = nullptr;
  std::string_view method = {};

  [[nodiscard]] KernelFamily by(std::string_view name) const { return {operation, test, name}; }
};

/// Why the family is refused on the device, if an earlier test says so. It runs none.
[[nodiscard]] std::optional<std::string> known_fault(const KernelFamily& family, const Device& device);

/// The same, after running the test if there is no verdict yet. The test has a thread of its own and works on
/// the numbered device's own queue, while this thread calls `meanwhile`, whose errors are dropped.
[[nodiscard]] std::optional<std::string> find_fault(const KernelFamily& family, const Device& device,
                                                    const std::function<void()>& meanwhile = {});

/// Throws the reason that `find_fault` gives.
void require_no_fault(const KernelFamily& family, const Device& device);

}  // namespace faltung
