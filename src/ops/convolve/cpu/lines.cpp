#include "ops/convolve/cpu/lines.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ops/convolve/cpu/line_sums.hpp"
#include "ops/convolve/cpu/whole_kernel.hpp"

namespace faltung::convolution::cpu {
namespace {

double one_norm(Taps taps) {
  double norm = 0;
  for (const double tap : taps) norm += std::abs(tap);
  return norm;
}

/// Moves the kernel's gain into the last line. Whole taps stay exact, as they are in a direct sum.
void rescale(Factors& factors) {
  double gain = 1;
  for (std::vector<double>& line : factors) {
    const double unit = make_whole(line).value_or(1);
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

bool suits_box(std::int64_t taps) { return taps >= 12; }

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
