#include "reference/windows.hpp"

#include <algorithm>
#include <cmath>

#include "reference/convolution.hpp"

namespace faltung::reference {
namespace {

/// One tap's part in a row of outputs.
struct Term {
  double weight;
  const double* samples;
};

void add_in_double(const std::vector<Term>& terms, std::int64_t length, Sums& result) {
  Values sums(length);
  for (const auto [weight, samples] : terms) {
    for (std::int64_t x = 0; x < length; ++x) sums[x] += weight * samples[x];
  }
  result.insert(result.end(), sums.begin(), sums.end());
}

/// Output by output, since storing a long double is slow.
void add_in_long_double(const std::vector<Term>& terms, std::int64_t length, Sums& result) {
  for (std::int64_t x = 0; x < length; ++x) {
    long double sum = 0;
    for (const Term& term : terms) sum += static_cast<long double>(term.weight) * term.samples[x];
    result.push_back(sum);
  }
}

std::uint8_t sign_of(double value) {
  return value > 0 ? some_positive : value < 0 ? some_negative : all_zero;
}

}  // namespace

Strides element_strides(const Shape& shape) {
  Strides strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Windows::Windows(const Shape& extended, const Shape& kernel, const std::vector<std::size_t>& axes)
    : output_(extended), kernel_(kernel) {
  const Strides strides = element_strides(extended);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    output_[axes[axis]] -= kernel[axis] - 1;
    tap_strides_.push_back(strides[axes[axis]]);
  }
  rows_ = offsets_of({output_.begin(), output_.end() - 1}, strides);
  taps_ = offsets_of(kernel, tap_strides_);
}

Sums Windows::sums(const Values& samples, const Values& weights, bool is_wide) const {
  // Skipping runs of zeros makes sparse images cheap under large kernels.
  std::vector<std::int64_t> nonzero_before{0};
  for (const double sample : samples) nonzero_before.push_back(nonzero_before.back() + (sample != 0 ? 1 : 0));
  const std::int64_t length = output_.back();
  Sums result;
  std::vector<Term> terms;
  for (const std::int64_t row : rows_) {
    terms.clear();
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      const std::int64_t first = row + taps_[tap];
      if (nonzero_before[first + length] > nonzero_before[first] || !std::isfinite(weights[tap]))
        terms.push_back({weights[tap], &samples[first]});
    }
    (is_wide ? add_in_long_double : add_in_double)(terms, length, result);
  }
  return result;
}

Values Windows::peaks(const Values& samples) const {
  Values peaks = samples;
  for (double& peak : peaks) peak = std::isfinite(peak) ? std::abs(peak) : 0;
  // Each pass doubles the run that an element stands for, until that is the kernel's extent.
  for (std::size_t axis = 0; axis < kernel_.size(); ++axis) {
    for (std::int64_t covered = 1; covered < kernel_[axis]; covered *= 2) {
      const std::int64_t shift = std::min(covered, kernel_[axis] - covered) * tap_strides_[axis];
      for (std::int64_t i = 0; i + shift < std::ssize(peaks); ++i)
        peaks[i] = std::max(peaks[i], peaks[i + shift]);
    }
  }
  Values result;
  for (const std::int64_t row : rows_)
    result.insert(result.end(), peaks.begin() + row, peaks.begin() + row + output_.back());
  return result;
}

std::vector<std::uint8_t> Windows::signs(const Values& samples, const Values& weights) const {
  std::vector<std::uint8_t> kept(samples.size());
  std::vector<std::uint8_t> flipped(samples.size());
  std::ranges::transform(samples, kept.begin(), sign_of);
  std::ranges::transform(samples, flipped.begin(), [](double sample) { return sign_of(-sample); });
  const std::int64_t length = output_.back();
  std::vector<std::uint8_t> result(rows_.size() * length);
  std::uint8_t* signs = result.data();
  for (const std::int64_t row : rows_) {
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      if (weights[tap] == 0) continue;
      const std::uint8_t* const products = &(weights[tap] > 0 ? kept : flipped)[row + taps_[tap]];
      for (std::int64_t x = 0; x < length; ++x) signs[x] |= products[x];
    }
    signs += length;
  }
  return result;
}

}  // namespace faltung::reference
