#pragma once

#include "fft/solver.hpp"
#include "plan/planner.hpp"

namespace faltung::fourier {

/// Refuses a name that is neither "auto" nor a method.
void require_known_method(std::string_view method);

/// Why `method`, which may be "auto", cannot do the problem on the device.
[[nodiscard]] std::optional<std::string> objection_to(std::string_view method, const Problem& problem,
                                                      const Device& device);

/// The problem as the planner sees it, for a method that has no objection.
[[nodiscard]] Search make_search(const Problem& problem, const Device& device, std::string_view method);

[[nodiscard]] std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem,
                                              const Device& device);

}  // namespace faltung::fourier
