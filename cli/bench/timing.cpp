#include "bench/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "convert/device_copy.hpp"
#include "faltung/device.hpp"

namespace faltung::bench {
namespace {

/// Long enough to hide the wait at the end of a batch.
constexpr double batch_ms = 5;
/// A run this long is steady enough to time once.
constexpr double steady_ms = 100;
constexpr std::size_t least_batches = 3;

double mean_run_ms(const Work& work, const std::string& device, int runs) {
  const double total = elapsed_ms([&] {
    for (int run = 0; run < runs; ++run) work();
    synchronize(device);
  });
  return total / runs;
}

}  // namespace

double elapsed_ms(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

Timing time_work(const Work& work, const std::string& device, double budget_ms) {
  synchronize(device);
  const double first_ms = mean_run_ms(work, device, 1);
  double latest_ms = mean_run_ms(work, device, 1);
  if (latest_ms > std::max(steady_ms, budget_ms)) return {first_ms, latest_ms};

  std::vector<double> batches;
  for (double spent_ms = 0; spent_ms < budget_ms || batches.size() < least_batches;) {
    const int runs = static_cast<int>(std::ceil(batch_ms / std::max(latest_ms, 1e-4)));
    latest_ms = mean_run_ms(work, device, runs);
    batches.push_back(latest_ms);
    spent_ms += latest_ms * runs;
  }
  std::sort(batches.begin(), batches.end());
  return {first_ms, batches[batches.size() / 2]};
}

double copy_ms(const ConstView& source, const View& destination, const std::string& device,
               double budget_ms) {
  return time_work([&] { enqueue_copy(source, destination); }, device, budget_ms).run_ms;
}

}  // namespace faltung::bench
