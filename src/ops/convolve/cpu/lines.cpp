#include "ops/convolve/cpu/lines.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/cpu/line_sums.hpp"

namespace faltung::convolution::cpu {
namespace {

double one_norm(Taps taps) {
  double norm = 0;
  for (const double tap : taps) norm += std::abs(tap);
  return norm;
}

/// A number of 24 bits, if the value is only a few roundings from one.
double snapped(double value) {
  const double brief = std::abs(value) < 1e30 ? static_cast<float>(value) : value;
  return std::abs(value - brief) <= 0x1p-50 * std::abs(value) ? brief : value;
}

/// Turns taps in the ratios of small integers into those integers, and returns the factor that it took out.
double make_whole(std::vector<double>& line) {
  double least = one_norm(line);
  for (const double tap : line) least = tap == 0 ? least : std::min(least, std::abs(tap));
  for (int parts = 1; parts <= 16 && least > 1e-30; ++parts) {
    const auto whole = [&](double tap) { return snapped(tap / least * parts); };
    const auto is_whole = [&](double tap) {
      return std::abs(whole(tap)) < 0x1p20 && whole(tap) == std::rint(whole(tap));
    };
    if (!std::ranges::all_of(line, is_whole)) continue;
    std::ranges::transform(line, line.begin(), whole);
    return least / parts;
  }
  return 1;
}

/// Moves the kernel's gain into the last line. Whole taps stay exact, as they are in a direct sum.
void rescale(Factors& factors) {
  double gain = 1;
  for (std::vector<double>& line : factors) {
    const double unit = make_whole(line);
    const double norm = one_norm(line);
    if (norm == 0) continue;
    // The 1-norm ends up in (1/2, 1], or in [1, 2) for the last line, so that the gain is in range.
    const int exponent = &line == &factors.back() ? std::ilogb(norm) : -std::ilogb(1 / norm);
    const int kept = std::clamp(exponent, -1000, 1023);
    for (double& tap : line) tap = std::ldexp(tap, -kept);
    gain *= std::ldexp(unit, kept);
  }
  gain = snapped(gain);
  for (double& tap : factors.back()) tap *= gain;
}

}  // namespace

bool suits_box(std::int64_t taps) { return taps >= 12 && taps <= longest_sum; }

template <class T>
Lines<T>::Lines(const Problem& problem, Factors factors) {
  rescale(factors);
  // A single tap along z gets no pass.
  if (factors[z_axis].size() == 1) {
    for (double& tap : factors[x_axis]) tap *= factors[z_axis].front();
    factors[z_axis].front() = 1;
  }
  double fill = problem.fill;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::vector<double>& taps = factors[axis];
    Line<T>& line = along[axis];
    for (const double tap : taps) line.taps.push_back(static_cast<T>(tap));
    line.fill = static_cast<T>(fill);
    line.is_box = suits_box(std::ssize(taps)) &&
                  std::ranges::adjacent_find(line.taps, std::not_equal_to()) == line.taps.end();
    // Tap by tap, since an infinity under both signs gives NaN.
    long double filtered = 0;
    for (const double tap : taps) filtered += static_cast<long double>(tap) * fill;
    fill = static_cast<double>(filtered);
  }
  const std::int64_t size = size_of(problem.input_type);
  has_small_sums = !may_be_non_finite(problem) && size <= 2 &&
                   one_norm(factors[x_axis]) * std::max(size == 1 ? 0x1p8 : 0x1p16, std::abs(problem.fill)) <
                       largest_rounded_sum / 2;
}

template struct Lines<float>;
template struct Lines<double>;

}  // namespace faltung::convolution::cpu
