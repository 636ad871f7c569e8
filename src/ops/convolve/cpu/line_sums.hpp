#pragma once

// The vector loops of separable kernels. Along any axis, a pass is a weighted sum of dense runs.

#include <cstdint>

#include "faltung/element_type.hpp"

namespace faltung::convolution::cpu {

/// Element i of the sum adds up `taps[t] * runs[t][i]`. No run overlaps a result.
template <class T>
struct Terms {
  const T* const* runs = nullptr;
  const T* taps = nullptr;
  std::int64_t count = 0;  ///< At least 1.
  std::int64_t width = 0;
};

/// Sums that are rounded as they are stored must be finite, and smaller than this.
constexpr double largest_rounded_sum = 0x1p22;

template <class T>
using LineSum = void (*)(const Terms<T>&, void* results);

template <class T>
struct LineCode {
  LineSum<T> sum;
  /// Gives `shared_rows` sums, `pitch` apart, each of which starts one run later. It takes from
  /// `shared_rows - 1` to `longest_sum` taps.
  void (*sum_sliding)(const Terms<T>&, T* results, std::int64_t pitch);
  /// Rounds to the type that was asked for, with up to `longest_sum` taps. It may be null.
  LineSum<T> sum_and_round;
};

template <class T>
[[nodiscard]] LineCode<T> line_code(ElementType rounded_type);

}  // namespace faltung::convolution::cpu
