#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/convolve/tap_stack.hpp"

namespace faltung::convolution::cpu {

/// A number of 24 bits if the value is only a few roundings from one, or else the value.
[[nodiscard]] double snapped(double value);

/// Turns taps in the ratios of small integers into those integers, and returns the factor that it took out.
[[nodiscard]] std::optional<double> make_whole(std::vector<double>& taps);

/// A flat kernel of small integers times a gain, whose sums over 8-bit samples fit 16 bits.
struct WholeKernel {
  struct Tap {
    std::int64_t row = 0;
    std::int64_t column = 0;
    std::int16_t value = 0;
  };

  /// What the first pass makes of a constant, wrapped round as its sums are.
  [[nodiscard]] std::int16_t after_first(double sample) const {
    int sum = 0;
    for (const Tap& tap : first) sum += tap.value * static_cast<int>(sample);
    return static_cast<std::int16_t>(sum);
  }

  std::vector<Tap> first;   ///< A pass along y that comes before the other taps, if that saves work.
  std::vector<Tap> last;    ///< Neither has zeros.
  std::int16_t centre = 0;  ///< 0 if int16 holds the sums, or else the middle of their range.
  float gain = 1;
};

[[nodiscard]] std::optional<WholeKernel> whole_kernel(std::vector<double> taps, std::int64_t width);

}  // namespace faltung::convolution::cpu
