#pragma once

#include <functional>

#include "runtime/accelerator.hpp"

namespace faltung {

/// Calls are queued back to back in batches, so that launch latency does not count.
struct Pace {
  double batch_seconds = 2e-3;
  int most_calls = 200;  ///< In a batch.
  double total_seconds =
      0;  ///< There are at least three batches, unless one call is slow enough to time once.
};

struct CallTimes {
  double first_seconds = 0;  ///< This may include a driver's own compile.
  double warm_seconds = 0;   ///< In the median batch.
};

/// How long one call of `enqueue` occupies the device, by the host's clock.
[[nodiscard]] CallTimes time_calls(const Device& device, const std::function<void()>& enqueue,
                                   const Pace& pace);

/// The warm time at the planner's pace.
[[nodiscard]] inline double time_on_device(const Device& device, const std::function<void()>& enqueue) {
  return time_calls(device, enqueue, {}).warm_seconds;
}

/// `count` seeded random elements on the device. Zeros would run faster than real data.
[[nodiscard]] Buffer random_buffer(const Device& device, ElementType type, std::int64_t count);

}  // namespace faltung
