#pragma once

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// The method `separable` for a problem that interpolates. Its passes go tile by tile, over values and, where
/// a tile has gaps, over weights.
[[nodiscard]] std::unique_ptr<Executor> build_separable_interpolation(const Problem& problem);

}  // namespace faltung::convolution::cpu
