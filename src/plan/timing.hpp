#pragma once

#include <functional>

#include "runtime/accelerator.hpp"

namespace faltung {

/// The seconds that one call of `enqueue` occupies the device: the median over a few batches of calls queued
/// back to back, so that launch latency does not count.
[[nodiscard]] double time_on_device(const Device& device, const std::function<void()>& enqueue);

/// `count` seeded random elements on the device. Zeros would run faster than real data.
[[nodiscard]] Buffer random_buffer(const Device& device, ElementType type, std::int64_t count);

}  // namespace faltung
