#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/convolve/cpu/block_filter.hpp"
#include "ops/convolve/cpu/gap_steps.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// Interpolation divides a sum by its weight, which amplifies the errors of both. This says when the quotient
/// can be trusted, and sums the other pixels one by one, in float64.
template <class T>
class GapSum {
 public:
  /// So many elements after a block's samples are read, and not used.
  static constexpr std::int64_t padding = 16;

  GapSum(const Problem& problem, Taps taps);

  [[nodiscard]] bool has_one_sign() const { return has_one_sign_; }
  [[nodiscard]] std::int64_t bytes() const;

  /// `weight_error` is in units of the kernel's 1-norm.
  [[nodiscard]] Division<T> division(const ErrorBound& sums, double weight_error) const;

  /// The outputs whose windows start at `indices` in a dense block. They last until the next call.
  [[nodiscard]] std::span<const T> interpolate(const T* samples, const Triple& shape,
                                               std::span<const std::int64_t> indices);

 private:
  void find_skips(const T* samples, std::int64_t count);

  Triple kernel_;
  NoiseFloor noise_;
  std::vector<double> taps_;
  double tap_sum_;
  bool has_one_sign_;
  std::vector<std::uint16_t> skips_;
  std::vector<T> results_;
};

}  // namespace faltung::convolution::cpu
