#pragma once

#include <vector>

#include "convolve/problem.hpp"
#include "fft/cpu/block_layout.hpp"
#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung::cpu {

/// The most promising block shapes for the FFT method, the best first.
[[nodiscard]] std::vector<Recipe> block_recipes(const Problem& problem, const Device& device);

/// The block that a recipe names. Refuses one that cannot serve the problem.
[[nodiscard]] BlockLayout block_layout(const Problem& problem, const Parameters& parameters);

}  // namespace faltung::cpu
