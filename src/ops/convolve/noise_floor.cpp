#include "ops/convolve/noise_floor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace faltung::convolution {
namespace {

/// Rounding errors of large sums, which reappear at places that the butterflies tie to theirs. No sum exceeds
/// |k|_1 max|x| or |k|_2 |x|_2.
constexpr double roundings_of_peak = 24;

/// Errors that behave like white noise in the samples, which the kernel filters. Their deviation is up to
/// five roundings of the samples' root mean square, and the largest of 2^30 lies six deviations out.
constexpr double roundings_of_rms = 64;

constexpr std::size_t lanes = 4;
using Lanes = std::array<double, lanes>;

}  // namespace

NoiseFloor::NoiseFloor(const Problem& problem, Taps taps) {
  // Each of a few lanes has its own sums, so that a long kernel does not wait on one chain of additions.
  const auto for_each_tap = [&](const auto& work) {
    std::size_t index = 0;
    for (; index + lanes <= taps.size(); index += lanes) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < lanes; ++lane) work(lane, taps[index + lane]);
    }
    for (; index < taps.size(); ++index) work(0, taps[index]);
  };
  Lanes lows{};
  lows.fill(taps.front());
  Lanes highs = lows;
  for_each_tap([&](std::size_t lane, double tap) {
    lows[lane] = std::min(lows[lane], tap);
    highs[lane] = std::max(highs[lane], tap);
  });
  const double least = std::ranges::min(lows);
  const double greatest = std::ranges::max(highs);
  const double largest = std::max(-least, greatest);
  exponent = largest == 0 ? 0 : std::ilogb(largest);
  // In two halves, since the whole factor may overflow.
  const double first = std::ldexp(1.0, -exponent / 2);
  const double second = std::ldexp(1.0, exponent / 2 - exponent);
  Lanes norms{};
  Lanes lane_squares{};
  for_each_tap([&](std::size_t lane, double tap) {
    const double scaled = tap * first * second;
    norms[lane] += std::abs(scaled);
    lane_squares[lane] += scaled * scaled;
  });
  norm = std::accumulate(norms.begin(), norms.end(), 0.0);
  const double squares = std::accumulate(lane_squares.begin(), lane_squares.end(), 0.0);
  spread = norm == 0 ? 0 : std::sqrt(squares) / norm;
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
