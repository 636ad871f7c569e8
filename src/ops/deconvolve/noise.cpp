#include "ops/deconvolve/noise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

namespace faltung::deconvolution {
namespace {

// Differences of this order leave only frequencies near the highest, which a PSF does not pass.
constexpr int order_across = 12;
// A line must be differenced along itself, which gives white noise a correlation of -order / (order + 1).
constexpr int order_along = 4;
constexpr double white_along = -order_along / (order_along + 1.0);
constexpr double least_correlation = 0.1;

template <class Visit>
void for_each_pair(const Triple& extents, Axis axis, std::int64_t lag, const Visit& visit) {
  const std::int64_t stride = Triple{extents[y_axis] * extents[x_axis], extents[x_axis], 1}[axis];
  const std::int64_t slab = stride * extents[axis];
  for (std::int64_t start = 0; start < volume(extents); start += slab) {
    for (std::int64_t i = start; i < start + slab - lag * stride; ++i) {
      visit(static_cast<std::size_t>(i), static_cast<std::size_t>(i + lag * stride));
    }
  }
}

/// Those that would reach past the end are NaN.
std::vector<double> differences(std::span<const double> samples, const Triple& extents, Axis axis,
                                int order) {
  std::vector<double> values(samples.begin(), samples.end());
  std::vector<double> next(values.size());
  for (int pass = 0; pass < order; ++pass) {
    std::ranges::fill(next, std::numeric_limits<double>::quiet_NaN());
    for_each_pair(extents, axis, 1, [&](auto a, auto b) { next[a] = values[b] - values[a]; });
    values.swap(next);
  }
  return values;
}

/// Whether the correlation clearly exceeds `white`. It comes from signs alone, by the arcsine law, so that a
/// few bright objects cannot decide it.
bool is_correlated(std::span<const double> noise, const Triple& extents, Axis axis, std::int64_t lag,
                   double white) {
  double pairs = 0;
  double agreement = 0;
  for_each_pair(extents, axis, lag, [&](auto a, auto b) {
    if (!std::isnormal(noise[a]) || !std::isnormal(noise[b])) return;
    ++pairs;
    agreement += (noise[a] > 0) == (noise[b] > 0) ? 1 : -1;
  });
  if (pairs == 0) return false;
  const double chance = 7 / std::sqrt(pairs);  // About three standard errors.
  return std::sin(std::numbers::pi / 2 * agreement / pairs) - white > std::max(least_correlation, chance);
}

}  // namespace

std::int64_t noise_length(std::span<const double> samples, const Triple& extents, Axis axis,
                          std::int64_t limit) {
  if (limit == 1) return 1;
  Triple others = extents;
  others[axis] = 0;
  const auto across = static_cast<Axis>(std::ranges::max_element(others) - others.begin());
  if (others[across] < 2 * order_across) {
    const std::vector<double> noise = differences(samples, extents, axis, order_along);
    return is_correlated(noise, extents, axis, 1, white_along) ? 2 : 1;
  }
  // Differences across the axis remove the image, and leave the noise's correlation along it as it was.
  const std::vector<double> noise = differences(samples, extents, across, order_across);
  std::int64_t length = 1;
  while (length < limit && is_correlated(noise, extents, axis, length, 0)) ++length;
  return length;
}

}  // namespace faltung::deconvolution
