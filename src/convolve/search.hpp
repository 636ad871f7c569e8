#pragma once

#include <span>
#include <string>
#include <string_view>

#include "convolve/solver.hpp"
#include "plan/planner.hpp"

namespace faltung {

/// The solvers that a device has.
[[nodiscard]] std::span<const Solver* const> solvers_of(const Device& device);

/// Refuses a name that is neither "auto" nor a method of any device.
void require_known_method(std::string_view method);

/// Why `method`, which may be "auto", cannot do the problem on the device.
[[nodiscard]] std::optional<std::string> objection_to(std::string_view method, const Problem& problem,
                                                      const Device& device);

void require_no_objection(std::string_view method, const Problem& problem, const Device& device);

/// The problem as the planner sees it, limited to `method` unless that is "auto". It refers to `taps`.
[[nodiscard]] Search make_search(const Problem& problem, Taps taps, const Device& device,
                                 std::string_view method);

[[nodiscard]] std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem, Taps taps,
                                              const Device& device);

}  // namespace faltung
