#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

/// Lines of taps along z, y and x.
using Factors = std::array<std::vector<double>, 3>;

/// Lines whose outer product is the kernel, to a few roundings of the sum type. Those along y and x have a
/// 1-norm of 1, so that no intermediate sum outgrows the samples. None for a kernel with taps along one axis
/// only.
[[nodiscard]] std::optional<Factors> factorise(const Problem& problem, Taps taps);

}  // namespace faltung::convolution
