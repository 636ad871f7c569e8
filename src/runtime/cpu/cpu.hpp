#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/device.hpp"

namespace faltung {

[[nodiscard]] const Device& cpu_device();

/// Uninitialised memory aligned for any vector.
[[nodiscard]] std::shared_ptr<void> allocate_host(std::int64_t bytes);

/// Calls `work(index, worker)` for each index below `count` on at most `workers` threads. `worker` is below
/// `workers`, and calls that share it never run at once, so it can select scratch memory.
void parallel_for(std::int64_t count, int workers, const std::function<void(std::int64_t, int)>& work);

}  // namespace faltung
