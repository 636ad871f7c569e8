#include "ops/convolve/cpu/gap_sum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

template <class T>
GapSum<T>::GapSum(const Problem& problem, Taps taps)
    : kernel_(problem.kernel),
      noise_(problem, taps),
      taps_(taps.size() + padding),
      tap_sum_(static_cast<double>(std::accumulate(taps.begin(), taps.end(), 0.0L))),
      has_one_sign_(std::ranges::min(taps) >= 0 || std::ranges::max(taps) <= 0) {
  std::ranges::copy(taps, taps_.begin());
}

template <class T>
std::int64_t GapSum<T>::bytes() const {
  return static_cast<std::int64_t>(taps_.size() * sizeof(double) + skips_.size() * sizeof(std::uint16_t) +
                                   results_.capacity() * sizeof(T));
}

template <class T>
Division<T> GapSum<T>::division(const ErrorBound& sums, double weight_error) const {
  const double per_norm = std::ldexp(1 / noise_.norm, -noise_.exponent);
  const double share_error = weight_error / (std::abs(tap_sum_) * per_norm);
  // With taps of one sign, the manual also bounds each pixel by ten times the tolerance of its L2 bound.
  const double most_amplified = has_one_sign_ ? 20 * noise_.flush_tolerance : 0.125;
  return {
      .per_weight = static_cast<T>(1 / tap_sum_),
      .share_error = static_cast<T>(share_error),
      .least_share = std::max(static_cast<T>(share_error / most_amplified), std::numeric_limits<T>::min()),
      .floor = static_cast<T>(sums.floor / noise_.tolerance),
      .per_peak = static_cast<T>(sums.per_peak / noise_.tolerance),
      .per_result = static_cast<T>(2 * share_error / noise_.tolerance * per_norm)};
}

template <class T>
std::span<const T> GapSum<T>::interpolate(const T* samples, const Triple& shape,
                                          std::span<const std::int64_t> indices) {
  constexpr std::int64_t taps_for_a_skip = 16;  // Finding one sample's skip takes as long as so many taps.
  constexpr std::int64_t taps_between_polls = 1 << 20;
  const std::int64_t taps = volume(kernel_);
  const bool is_small = taps <= longest_sum;
  const auto sum_window = is_small ? gap_code<T>().sum_small_window : gap_code<T>().sum_window;
  const bool skips = !is_small && std::ssize(indices) * taps > taps_for_a_skip * volume(shape);
  if (skips) find_skips(samples, volume(shape));
  const double norm = std::ldexp(noise_.norm, noise_.exponent);
  GapWindow<T> window{taps_.data(), std::isfinite(8 * norm) ? norm : 0, kernel_, shape};
  results_.clear();
  std::int64_t unpolled = 0;
  const auto append = [&](double sum, double weight) {
    results_.push_back(weight == 0 ? std::numeric_limits<T>::quiet_NaN()
                                   : static_cast<T>(sum / weight * tap_sum_));
  };
  while (results_.size() < indices.size()) {
    const std::span<const std::int64_t> rest = indices.subspan(results_.size());
    window.samples = samples + rest.front();
    // A NaN reaches a run of outputs in each row.
    if (std::is_same_v<T, float> && is_small && rest.size() > 2 && rest[2] == rest.front() + 2) {
      NeighbourSums found;
      const std::int64_t lanes = std::min(gap_code<T>().sum_neighbours(window, found), std::ssize(rest));
      for (std::int64_t lane = 0; lane < lanes && rest[lane] == rest.front() + lane; ++lane)
        append(found.sums[lane], found.weights[lane]);
    } else {
      if (skips) window.skips = &skips_[rest.front()];
      const auto [sum, weight] = sum_window(window);
      append(sum, weight);
    }
    if ((unpolled += taps) < taps_between_polls) continue;
    unpolled = 0;
    Interruption::poll();
  }
  return results_;
}

template <class T>
void GapSum<T>::find_skips(const T* samples, std::int64_t count) {
  skips_.resize(count);
  for (std::int64_t index = count, next = count; index-- > 0;) {
    if (!std::isnan(samples[index])) next = index;
    skips_[index] = static_cast<std::uint16_t>(std::min<std::int64_t>(next - index, 0xffff));
  }
}

template class GapSum<float>;
template class GapSum<double>;

}  // namespace faltung::convolution::cpu
