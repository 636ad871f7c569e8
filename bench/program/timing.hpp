#pragma once

#include <functional>
#include <string>

#include "faltung/view.hpp"

namespace faltung::bench {

/// Queues work on a device, or does it on the CPU.
using Work = std::function<void()>;

struct Timing {
  double first_ms = 0;  ///< The first run, which may include a driver's own compile.
  double run_ms = 0;    ///< A warm run.
};

/// By the host's clock, without waiting for any device.
[[nodiscard]] double elapsed_ms(const Work& work);

/// Times batches of back-to-back runs for about `budget_ms`, and takes the median batch.
[[nodiscard]] Timing time_work(const Work& work, const std::string& device, double budget_ms);

/// A plain copy between two dense arrays on `device`: the floor for work that reads and writes each element.
[[nodiscard]] double copy_ms(const ConstView& source, const View& destination, const std::string& device,
                             double budget_ms);

}  // namespace faltung::bench
