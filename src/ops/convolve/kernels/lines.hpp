#pragma once

#include <span>

#include "faltung/kernels.hpp"

namespace faltung::kernels {

/// The most that a kernel's own definition may list.
constexpr double most_listed_taps = 0x1p24;

/// The limit on any kernel whose taps all lie in memory.
void require_few_enough_taps(const Shape& kernel);

[[nodiscard]] Shape shape_of(std::span<const std::vector<double>> lines);

/// Writes their outer product in C order.
void expand(std::span<const std::vector<double>> lines, double* taps);
[[nodiscard]] Array expanded(const Lines& lines);

}  // namespace faltung::kernels
