#pragma once

#include "ops/mersenne/square/engine.hpp"

namespace faltung::mersenne {

/// The planner's ranking, or a refusal that suggests another length. While measuring, it polls the thread's
/// `Interruption`.
[[nodiscard]] std::vector<Candidate> rank(const Problem& problem, const Device& device,
                                          std::string_view method, Effort effort);

/// `measure` if so many squarings repay it.
[[nodiscard]] Effort effort_for(const Problem& problem, const Device& device, std::string_view method,
                                std::int64_t squarings);

/// The named device, or for "auto" the one that finishes first. Refuses an unknown method.
[[nodiscard]] const Device& place(const Problem& problem, std::string_view device, std::string_view method,
                                  std::int64_t squarings);

}  // namespace faltung::mersenne
