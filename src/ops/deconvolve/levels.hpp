#pragma once

#include <algorithm>
#include <cmath>

#include "ops/deconvolve/request.hpp"

namespace faltung::deconvolution {

/// The least share of a voxel's light that is taken to reach the samples. It bounds the steps of voxels that
/// are hardly seen.
constexpr double least_sensitivity = 1e-3;
/// Momentum leaves at least this share of the estimate.
constexpr double least_share = 0.1;

/// What the iterations take from the whole image, in their own unit.
struct Levels {
  double unit = 1;   ///< A power of two, in the image's units.
  double first = 0;  ///< The first estimate. Where it is 0, so is the result.
  double background = 0;
  double shift = 0;

  /// Of the model, as a divisor.
  [[nodiscard]] double floor() const { return 1e-6 * first; }
  /// Of the estimate, which could never leave zero, and is slow to return from near it. The floor sinks,
  /// since under momentum a steady one would pile up light where there is none.
  [[nodiscard]] double least(double iteration) const {
    return std::max(1e-2 * std::pow(0.97, iteration), 1e-9) * first;
  }
};

/// Refuses an image whose result might overflow.
[[nodiscard]] Levels levels_of(const SampleTotals& totals, const Request& request);

void add(SampleTotals& sum, const SampleTotals& part);
[[nodiscard]] inline double mean_light(const SampleTotals& totals) {
  return totals.count > 0 ? totals.light / totals.count : 0;
}

}  // namespace faltung::deconvolution
