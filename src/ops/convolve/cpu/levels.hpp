#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "ops/convolve/cpu/box_io.hpp"

namespace faltung::convolution::cpu {

/// What is known of the magnitudes of some samples. Only the flags tell of those that are not finite.
struct Levels {
  double peak = 0;
  double least = std::numeric_limits<double>::infinity();  ///< Other than zero.
  double squares = 0;  ///< Their sum over that of the peak, which can neither overflow nor vanish.
  bool has_nan = false;
  bool has_infinity = false;

  Levels& operator+=(const Levels& other);
};

/// The power of two to take out of samples with this peak. It is 0 where neither their squares nor their
/// transform would leave the normal numbers.
template <class T>
[[nodiscard]] int excess_exponent(double peak);

/// Of the magnitudes under `ceiling`, in whole vectors. One pass is enough if they are like their
/// `neighbours`.
template <class T>
[[nodiscard]] Levels levels_of(const T* samples, std::int64_t count, T ceiling, const Levels& neighbours);

/// Copies dense rows and measures them in the same pass. It fails unless they are finite, and like their
/// `neighbours` in scale.
template <class T>
[[nodiscard]] std::optional<Levels> copy_with_levels(const Grid& from, T* to, const Triple& extent,
                                                     const Levels& neighbours);

}  // namespace faltung::convolution::cpu
