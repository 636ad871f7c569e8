#include "ops/convolve/factors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace faltung::convolution {
namespace {

double magnitude(double value) { return std::abs(value); }

/// Whether two rows in the middle are far from proportional, which spares most kernels a look at every tap.
bool plainly_differs(std::int64_t width, Taps taps) {
  const std::int64_t rows = std::ssize(taps) / width;
  if (width < 2 || rows < 2) return false;
  const double* const upper = &taps[(rows / 2 - 1) * width + width / 2 - 1];
  const double* const lower = upper + width;
  const auto is_moderate = [](double tap) { return magnitude(tap) > 1e-30 && magnitude(tap) < 1e30; };
  return std::ranges::all_of(std::array{upper[0], upper[1], lower[0], lower[1]}, is_moderate) &&
         magnitude(upper[0] * lower[1] / (upper[1] * lower[0]) - 1) > 0.01;
}

std::optional<Factors> factorise_one(const Problem& problem, Taps taps) {
  const Triple& kernel = problem.kernel;
  const bool wide = problem.sum_type == ElementType::float64;
  if (std::ranges::count(kernel, 1) > 1 || plainly_differs(kernel[x_axis], taps)) return std::nullopt;
  const double norm = static_cast<double>(one_norm(taps));
  const double largest_norm = wide ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  if (norm == 0 || norm > largest_norm / 2) return std::nullopt;

  // The three lines through the largest tap.
  const std::int64_t pivot = std::ranges::max_element(taps, {}, magnitude) - taps.begin();
  const Triple steps{kernel[y_axis] * kernel[x_axis], kernel[x_axis], 1};
  Factors factors;
  double weight = taps[pivot];
  for (const Axis axis : {x_axis, y_axis, z_axis}) {
    const std::int64_t first = pivot - pivot / steps[axis] % kernel[axis] * steps[axis];
    for (std::int64_t index = 0; index < kernel[axis]; ++index)
      factors[axis].push_back(taps[first + index * steps[axis]] / taps[pivot]);
    const double scale = axis == z_axis ? weight : 1 / static_cast<double>(one_norm(factors[axis]));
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

}  // namespace

long double one_norm(Taps values) {
  long double sum = 0;
  for (const double value : values) sum += magnitude(value);
  return sum;
}

std::vector<Factors> factorise(const Problem& problem, Taps taps) {
  const std::int64_t count = volume(problem.kernel);
  std::vector<Factors> all;
  for (std::int64_t kernel = 0; kernel < problem.kernels; ++kernel) {
    std::optional<Factors> factors = factorise_one(problem, taps.subspan(kernel * count, count));
    if (!factors) return {};
    all.push_back(*std::move(factors));
  }
  return all;
}

Factors balanced(Factors lines, long double gain) {
  for (const Axis axis : {x_axis, y_axis}) {
    std::vector<double>& line = lines[axis];
    const long double scale = line.size() == 1 ? line.front() : one_norm(line);
    gain *= scale;
    for (double& tap : line)
      tap = scale == 0 ? 1 / static_cast<double>(line.size()) : static_cast<double>(tap / scale);
  }
  for (double& tap : lines[z_axis]) tap = static_cast<double>(tap * gain);
  return lines;
}

}  // namespace faltung::convolution
