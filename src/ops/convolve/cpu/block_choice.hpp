#pragma once

#include <vector>

#include "ops/convolve/problem.hpp"
#include "plan/candidate.hpp"
#include "runtime/device.hpp"
#include "transform/float/cpu/block_layout.hpp"

namespace faltung::convolution::cpu {

/// The most promising block shapes for the FFT method, the best first.
[[nodiscard]] std::vector<Recipe> block_recipes(const Problem& problem, const Device& device);

/// The block that a recipe names. Refuses one that cannot serve the problem.
[[nodiscard]] floating::BlockLayout block_layout(const Problem& problem, const Parameters& parameters);

}  // namespace faltung::convolution::cpu
