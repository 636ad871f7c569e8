#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung {

/// The measured times of one problem's candidates.
struct Timings {
  Signature problem;
  std::vector<Candidate> candidates;
};

/// Timings from one device. The user's wisdom and the shipped tuning data have the same format, which
/// docs/reference/planner.md describes.
using Wisdom = std::vector<Timings>;

/// Empty for text that is damaged or in a later format.
[[nodiscard]] Wisdom parse_wisdom(std::string_view text);

[[nodiscard]] std::optional<std::filesystem::path> wisdom_file(const Device& device);
[[nodiscard]] Wisdom stored_wisdom(const Device& device);

/// What was measured on a device of the same architecture, and ships with the library.
[[nodiscard]] const Wisdom& shipped_tuning(const Device& device);

/// Adds to the device's wisdom, replacing older times of the same methods. Safe beside other processes.
/// Returns false if it could not be written.
bool store_wisdom(const Device& device, const Timings& timings);

}  // namespace faltung
