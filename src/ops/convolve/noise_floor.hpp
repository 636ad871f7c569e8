#pragma once

// A transform spreads its rounding over the whole block, so the error of every output is bounded by one
// number, the block's noise floor. Setting results under the floor to zero (flushing) keeps zeros and signs,
// and leaves an error of at most twice the floor. docs/internals/hard-data.md derives the floor, and says
// what is done where that is too much.

#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

/// The samples of one transform, both of its real blocks together.
struct Magnitudes {
  double peak = 0;
  double squares = 0;  ///< Their sum. Infinity stands for unknown, which loosens the floor.
  double count = 1;    ///< With the zeros that pad them.
};

/// The error bounds of one problem's transforms. Floors are in units of the kernel's 1-norm, so they compare
/// with samples.
struct NoiseFloor {
  NoiseFloor(const Problem& problem, Taps taps);

  /// per_peak min(peak, spread |x|_2) + per_rms rms(x).
  [[nodiscard]] double of(const Magnitudes& samples) const;

  /// The least magnitude that a window must hold for its output to stand on this floor.
  [[nodiscard]] double least_trusted(double floor) const { return 2 * floor / tolerance; }

  /// Of any samples of magnitude up to 1.
  [[nodiscard]] double unit_floor() const { return per_peak + per_rms; }

  /// The kernel's 1-norm is `norm` 2^`exponent`, where the largest tap is from 1 to 2 times 2^`exponent`.
  int exponent = 0;
  double norm = 0;
  double spread = 0;             ///< The kernel's 2-norm over its 1-norm.
  bool taps_are_strict = false;  ///< None is zero and all have one sign, so no weight can vanish.
  double per_peak = 0;
  double per_rms = 0;
  double tolerance = 0;  ///< Of a pixel, over the 1-norm and the largest sample in its window.
  /// Flushing keeps the L2 bound if what it removes has a 2-norm under this times the 1-norm and |x|_2.
  double flush_tolerance = 0;
};

}  // namespace faltung::convolution
