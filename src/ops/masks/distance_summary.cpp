#include "ops/masks/distance_summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace faltung::masks {
namespace {

/// Holds any sum of weights exactly on x86 and ARM, and never overflows.
using Weight = long double;

Weight weight_of(std::span<const Sample> samples) {
  return std::accumulate(samples.begin(), samples.end(), Weight{0},
                         [](Weight sum, const Sample& sample) { return sum + sample.weight; });
}

/// The least distance up to which the samples weigh at least `wanted`. It narrows `samples` to those from
/// there on, and takes the weight of the others off `wanted`.
double distance_at(std::span<Sample>& samples, Weight& wanted) {
  for (std::size_t open = samples.size(); open > 1;) {
    const std::size_t half = open / 2;
    std::ranges::nth_element(samples.first(open), samples.begin() + static_cast<std::ptrdiff_t>(half), {},
                             &Sample::square);
    const Weight lower = weight_of(samples.first(half));
    if (lower >= wanted) {
      open = half;
    } else {
      wanted -= lower;
      samples = samples.subspan(half);
      open -= half;
    }
  }
  return std::sqrt(samples.front().square);
}

double weighted_percentile(std::span<Sample> samples) {
  Weight wanted = weight_of(samples) * 19 / 20;
  return distance_at(samples, wanted);
}

/// NumPy's default, for weights that are counts: between the two nearest ranks, in proportion.
double interpolated_percentile(std::span<Sample> samples) {
  const double rank = 0.95 * static_cast<double>(weight_of(samples) - 1);
  Weight wanted = std::floor(rank) + 1;
  const double low = distance_at(samples, wanted);
  const double high = distance_at(samples, ++wanted);
  return low + (rank - std::floor(rank)) * (high - low);
}

double percentile_95(std::span<Sample> predicted, std::span<Sample> actual, Convention convention) {
  if (convention == Convention::deepmind)
    return std::max(weighted_percentile(predicted), weighted_percentile(actual));
  if (convention == Convention::monai)
    return std::max(interpolated_percentile(predicted), interpolated_percentile(actual));
  std::vector<Sample> pooled(predicted.begin(), predicted.end());
  pooled.insert(pooled.end(), actual.begin(), actual.end());
  return interpolated_percentile(pooled);
}

}  // namespace

SurfaceDistances summarise(std::span<Sample> predicted, std::span<Sample> actual, Convention convention,
                           double tolerance) {
  if (predicted.empty() || actual.empty())
    return distances_without_surface(predicted.empty() && actual.empty());
  // A distance that equals the tolerance is within it, even if a file rounded the spacing to float32.
  const double bound = tolerance * tolerance * (1 + 1e-6);
  Weight total = 0;
  Weight within = 0;
  long double sum = 0;
  double largest = 0;
  for (const std::span<Sample> samples : {predicted, actual}) {
    for (const auto& [square, whole] : samples) {
      const auto weight = static_cast<Weight>(whole);
      total += weight;
      within += square <= bound ? weight : 0;
      sum += weight * std::sqrt(square);
      largest = std::max(largest, square);
    }
  }
  return {.hd = std::sqrt(largest),
          .hd95 = percentile_95(predicted, actual, convention),
          .assd = static_cast<double>(sum / total),
          .nsd = static_cast<double>(within / total)};
}

SurfaceDistances distances_without_surface(bool are_both_empty) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  if (are_both_empty) return {undefined, undefined, undefined, undefined};
  return {infinite, infinite, infinite, 0};
}

}  // namespace faltung::masks
