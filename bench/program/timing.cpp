#include "program/timing.hpp"

#include <chrono>

#include "memory/device_copy.hpp"
#include "plan/timing.hpp"
#include "runtime/registry.hpp"

namespace faltung::bench {

double elapsed_ms(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

Timing time_work(const Work& work, const std::string& device, double budget_ms) {
  synchronize(device);
  // Long enough to hide the wait at the end of a batch.
  const Pace pace{.batch_seconds = 5e-3, .most_calls = 50000, .total_seconds = budget_ms / 1e3};
  const CallTimes times = time_calls(find_device(device), work, pace);
  return {1e3 * times.first_seconds, 1e3 * times.warm_seconds};
}

double copy_ms(const ConstView& source, const View& destination, const std::string& device,
               double budget_ms) {
  return time_work([&] { enqueue_copy(source, destination); }, device, budget_ms).run_ms;
}

}  // namespace faltung::bench
