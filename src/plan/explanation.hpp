#pragma once

#include <span>
#include <string>

#include "plan/candidate.hpp"
#include "plan/device_choice.hpp"

namespace faltung {

/// One line: the method, its parameters and the device.
[[nodiscard]] std::string summarise(const Candidate& chosen, const Device& device);

/// The devices and the candidates that were weighed, and the choice, which is the first of `ranking`.
[[nodiscard]] std::string explain_choice(const DeviceChoice& choice, std::span<const Candidate> ranking);

}  // namespace faltung
