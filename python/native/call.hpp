#pragma once

#include <functional>

namespace faltung::python {

/// Runs library code without the GIL. Signal handlers still run, and what they raise ends the work.
void call_library(const std::function<void()>& work);

/// Runs its argument with the GIL, after any signal handlers that are due. What they raise is thrown.
using WithGil = std::function<void(const std::function<void()>&)>;

/// For library code that must choose where it stops: Python runs only where `work` lets it.
void call_library_back_and_forth(const std::function<void(const WithGil&)>& work);

/// For a callback inside `call_library`, on its thread: does what a `WithGil` does.
void with_gil(const std::function<void()>& python);

/// For clean-up that may wait for a device.
void without_gil(const std::function<void()>& work);

/// Whether this process is a fork of one that had loaded a GPU's driver, which does not survive that.
[[nodiscard]] bool has_stale_drivers();

}  // namespace faltung::python
