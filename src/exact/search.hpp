#pragma once

#include <span>

#include "exact/reduction.hpp"
#include "exact/solver.hpp"
#include "plan/device_choice.hpp"
#include "plan/planner.hpp"

namespace faltung::exact {

[[nodiscard]] std::vector<const Solver*> solvers_of(const Device& device);

/// Why the method cannot serve, as a clause. "auto" serves if any method does.
[[nodiscard]] std::optional<std::string> objection_to(std::string_view method, const Problem& problem,
                                                      const Device& device);

/// Every recipe of the method, or for "auto" of all methods, with its plain estimate.
[[nodiscard]] std::vector<Candidate> enumerate(const Problem& problem, const Device& device,
                                               std::string_view method);

[[nodiscard]] Search make_search(const Task& task, const Device& device, std::string_view method);

/// The candidates, fastest first. Refuses a method that cannot serve.
[[nodiscard]] std::vector<Candidate> rank(const Task& task, const Device& device, std::string_view method,
                                          Effort effort);

/// Completes the job with the task's times, and chooses. Refuses an unknown method.
[[nodiscard]] DeviceChoice place(const Task& task, std::string_view method, Job job, const Device& home);

[[nodiscard]] std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem,
                                              const Device& device);

}  // namespace faltung::exact
