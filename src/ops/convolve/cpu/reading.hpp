#pragma once

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// Direct sums of one kernel over the values or the weights of the samples, which it first copies out.
[[nodiscard]] std::unique_ptr<Executor> build_reading(const Problem& problem);

}  // namespace faltung::convolution::cpu
