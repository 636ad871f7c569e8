#include "program/taps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "program/data.hpp"

namespace faltung::bench {
namespace {

/// z, y and x run from -1 to 1 across the kernel.
double profile(const std::string& name, double z, double y, double x) {
  const double squares = z * z + y * y + x * x;
  if (name == "disk") return squares <= 1 ? 1 : 0;
  if (name == "gaussian") return std::exp(-8 * squares);  // It is cut at four deviations.
  return std::exp(-7.5 * (squares + x * y + y * z));      // The mixed terms keep it from being separable.
}

}  // namespace

Array random_kernel(const Shape& shape) {
  Array kernel(ElementType::float64, shape);
  const std::span taps(kernel.data<double>(), kernel.size());
  const auto count = static_cast<double>(taps.size());
  Random random(2);
  for (double& tap : taps) tap = (2 * random.uniform() - 1) * std::sqrt(0.75 / count);
  const double shift = (0.75 - std::accumulate(taps.begin(), taps.end(), 0.0)) / count;
  for (double& tap : taps) tap += shift;
  return kernel;
}

Array named_kernel(const std::string& name, const Shape& shape) {
  if (name == "random") return random_kernel(shape);
  Array kernel(ElementType::float64, shape);
  const std::span taps(kernel.data<double>(), kernel.size());
  const Triple extents = triple_of(shape);
  for (std::int64_t index = 0; index < kernel.size(); ++index) {
    const Triple place = place_of(index, extents);
    const auto along = [&](Axis axis) {
      const std::int64_t radius = extents[axis] / 2;
      return static_cast<double>(place[axis] - radius) / std::max(static_cast<double>(radius), 1.0);
    };
    taps[index] = profile(name, along(z_axis), along(y_axis), along(x_axis));
  }
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= sum;
  return kernel;
}

}  // namespace faltung::bench
