#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "faltung/effort.hpp"
#include "mersenne/engine.hpp"
#include "plan/planner.hpp"

namespace faltung::mersenne {

[[nodiscard]] std::vector<const Solver*> solvers_of(const Device& device);

void require_known_method(std::string_view method);

/// Every recipe of the method, or for "auto" of all methods, with its plain estimate of one squaring.
[[nodiscard]] std::vector<Candidate> enumerate(const Problem& problem, const Device& device,
                                               std::string_view method);

[[nodiscard]] Search make_search(const Problem& problem, const Device& device, std::string_view method);

/// The candidates, fastest first. Refuses a method that cannot serve. While measuring, it polls the thread's
/// `Interruption`.
[[nodiscard]] std::vector<Candidate> rank(const Problem& problem, const Device& device,
                                          std::string_view method, Effort effort);

/// `measure` if so many squarings repay it.
[[nodiscard]] Effort effort_for(const Problem& problem, const Device& device, std::string_view method,
                                std::int64_t squarings);

/// The named device, or for "auto" the one that finishes first. Refuses an unknown method.
[[nodiscard]] const Device& place(const Problem& problem, std::string_view device, std::string_view method,
                                  std::int64_t squarings);

[[nodiscard]] std::unique_ptr<Engine> build(const Candidate& candidate, const Problem& problem,
                                            const Device& device);

}  // namespace faltung::mersenne
