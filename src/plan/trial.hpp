#pragma once

#include <functional>
#include <span>
#include <vector>

#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung {

/// Owns a built candidate, and queues one run of it.
using Trial = std::function<void()>;

/// The seconds of one run of each candidate, or infinity where it cannot be built or run. `prepare` is called
/// from several threads.
[[nodiscard]] std::vector<double> time_trials(const Device& device, std::span<const Candidate> candidates,
                                              const std::function<Trial(const Candidate&)>& prepare);

}  // namespace faltung
