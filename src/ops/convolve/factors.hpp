#pragma once

#include <vector>

#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

/// The factors of each of the problem's kernels, to a few roundings of the sum type. Empty if any has none,
/// as a kernel with taps along one axis only has not.
[[nodiscard]] std::vector<Factors> factorise(const Problem& problem, Taps taps);

/// Any three lines, scaled as `Factors` are, with their product times `gain`.
[[nodiscard]] Factors balanced(Factors lines, long double gain = 1);

[[nodiscard]] long double one_norm(Taps values);

/// The sum of the kernel's taps.
[[nodiscard]] inline double sum_of(const Factors& factors) {
  return sum_of(factors[z_axis]) * sum_of(factors[y_axis]) * sum_of(factors[x_axis]);
}

}  // namespace faltung::convolution
