#pragma once

#include <array>
#include <cstddef>

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// The most items of a batch that are taken for the channels of one image.
constexpr std::int64_t most_channels = 4;

/// The order of axes in which the CPU methods take a problem: x is long enough to fill vectors, y has the
/// taps that rows of outputs can share, and a short z without taps counts as the batch.
class Orientation {
 public:
  explicit Orientation(const Problem& original);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  /// The original axis that each of its own is.
  [[nodiscard]] const std::array<std::size_t, 3>& order() const { return order_; }
  void turn(Taps taps, double* result) const;
  [[nodiscard]] Factors turned(const Factors& factors) const;
  [[nodiscard]] Operands turned(Operands operands) const;

 private:
  [[nodiscard]] Triple turned(const Triple& values) const;

  std::array<std::size_t, 3> order_{z_axis, y_axis, x_axis};
  Triple tap_strides_;
  bool z_is_batch_ = false;
  Problem problem_;
};

}  // namespace faltung::convolution::cpu
