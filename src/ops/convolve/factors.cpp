#include "ops/convolve/factors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace faltung::convolution {
namespace {

double magnitude(double value) { return std::abs(value); }

double one_norm(Taps values) {
  long double sum = 0;
  for (const double value : values) sum += magnitude(value);
  return static_cast<double>(sum);
}

}  // namespace

std::optional<Factors> factorise(const Problem& problem, Taps taps) {
  const Triple& kernel = problem.kernel;
  const bool wide = problem.sum_type == ElementType::float64;
  const double norm = one_norm(taps);
  const double largest_norm = wide ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  if (std::ranges::count(kernel, 1) > 1 || norm == 0 || norm > largest_norm / 2) return std::nullopt;

  // The three lines through the largest tap.
  const std::int64_t pivot = std::ranges::max_element(taps, {}, magnitude) - taps.begin();
  const Triple steps{kernel[y_axis] * kernel[x_axis], kernel[x_axis], 1};
  Factors factors;
  double weight = taps[pivot];
  for (const Axis axis : {x_axis, y_axis, z_axis}) {
    const std::int64_t first = pivot - pivot / steps[axis] % kernel[axis] * steps[axis];
    for (std::int64_t index = 0; index < kernel[axis]; ++index)
      factors[axis].push_back(taps[first + index * steps[axis]] / taps[pivot]);
    const double scale = axis == z_axis ? weight : 1 / one_norm(factors[axis]);
    for (double& tap : factors[axis]) tap *= scale;
    weight /= scale;
  }

  const double tap_tolerance = wide ? 1e-10 : 1e-4;
  const double smallest =
      wide ? std::numeric_limits<double>::denorm_min() : std::numeric_limits<float>::denorm_min();
  double residual = 0;
  const double* tap = taps.data();
  for (const double z : factors[z_axis]) {
    for (const double y : factors[y_axis]) {
      for (const double x : factors[x_axis]) {
        const double error = magnitude(*tap - z * y * x);
        // A small tap decides the pixels beside a bright sample, and their zeros and signs.
        if (error > tap_tolerance * magnitude(*tap++) + 4 * smallest) return std::nullopt;
        residual += error;
      }
    }
  }
  if (residual > (wide ? 2e-15 : 3e-7) * norm) return std::nullopt;
  return factors;
}

}  // namespace faltung::convolution
