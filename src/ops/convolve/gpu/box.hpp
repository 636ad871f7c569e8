#pragma once

#include "ops/convolve/solver.hpp"

/// The host's side of kernels/convolve/box.cl. It is a recipe of the direct method, and so also serves the
/// passes of the separable one.
namespace faltung::convolution::gpu {

/// None unless the kernel is one long line of equal taps.
[[nodiscard]] std::vector<Recipe> box_recipes(const Problem& problem, const Device& device);

[[nodiscard]] inline bool sums_boxes(const Parameters& parameters) { return parameters.contains("lanes"); }

[[nodiscard]] std::unique_ptr<Executor> build_box(const Problem& problem, const Parameters& parameters,
                                                  const Device& device);

}  // namespace faltung::convolution::gpu
