#include "ops/convolve/noise_floor.hpp"

#include <algorithm>
#include <cmath>

namespace faltung::convolution {
namespace {

/// Rounding errors of large sums, which reappear at places that the butterflies tie to theirs. No sum exceeds
/// |k|_1 max|x| or |k|_2 |x|_2.
constexpr double roundings_of_peak = 24;

/// Errors that behave like white noise in the samples, which the kernel filters. Their deviation is up to
/// five roundings of the samples' root mean square, and the largest of 2^30 lies six deviations out.
constexpr double roundings_of_rms = 64;

}  // namespace

NoiseFloor::NoiseFloor(const Problem& problem, Taps taps) {
  double largest = 0;
  for (const double tap : taps) largest = std::max(largest, std::abs(tap));
  exponent = largest == 0 ? 0 : std::ilogb(largest);
  double squares = 0;
  for (const double tap : taps) {
    const double scaled = std::scalbn(tap, -exponent);
    norm += std::abs(scaled);
    squares += scaled * scaled;
  }
  spread = norm == 0 ? 0 : std::sqrt(squares) / norm;
  const auto [least, greatest] = std::ranges::minmax(taps);
  taps_are_strict = least > 0 || greatest < 0;

  const bool is_wide = problem.sum_type == ElementType::float64;
  const double rounding = is_wide ? 0x1p-53 : 0x1p-24;
  per_peak = roundings_of_peak * rounding;
  per_rms = roundings_of_rms * rounding * spread;
  tolerance = problem.tolerance_share * (is_wide ? 1e-9 : 1e-3);
  flush_tolerance = problem.tolerance_share * (is_wide ? 2e-14 : 1e-5) / 2;
}

double NoiseFloor::of(const Magnitudes& samples) const {
  const double length = std::sqrt(samples.squares);
  return per_peak * std::min(samples.peak, spread * length) +
         per_rms * std::min(samples.peak, length / std::sqrt(samples.count));
}

}  // namespace faltung::convolution
