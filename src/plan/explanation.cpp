#include "plan/explanation.hpp"

#include <fmt/core.h>

#include "plan/planner.hpp"

namespace faltung {

std::string summarise(const Candidate& chosen, const Device& device) {
  return fmt::format("{}{} on {} ({})", chosen.method,
                     chosen.parameters.empty() ? "" : " (" + to_string(chosen.parameters) + ")",
                     device.info.id, device.info.name);
}

std::string explain_choice(const DeviceChoice& choice, std::span<const Candidate> ranking) {
  return fmt::format("{}candidates on {}:\n{}choice: {}\n",
                     choice.reasoning.empty() ? "" : "devices:\n" + choice.reasoning, choice.device->info.id,
                     format_ranking(ranking), summarise(ranking.front(), *choice.device));
}

}  // namespace faltung
