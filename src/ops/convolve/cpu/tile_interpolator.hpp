#pragma once

#include <optional>
#include <vector>

#include "ops/convolve/cpu/gap_sum.hpp"
#include "ops/convolve/cpu/kernel_stack.hpp"
#include "ops/convolve/cpu/local_filter.hpp"
#include "ops/convolve/cpu/window_peaks.hpp"

namespace faltung::convolution::cpu {

/// The outputs that are interpolated at a time.
[[nodiscard]] Triple interpolation_tile(const Problem& problem);

/// Interpolates over NaN without a transform. Where NaN is rare, the outputs that it reaches are summed again
/// one by one. Otherwise values and weights are both filtered, and divided. It serves one thread.
template <class T>
class TileInterpolator {
 public:
  /// `tile` is the most that it takes at a time.
  TileInterpolator(const Problem& problem, bool by_separable_passes, const Triple& tile);

  /// Writes any box of outputs.
  void interpolate(const Item& item, const OrientedKernel<T>& kernel, const Box& outputs);

  /// Without gaps.
  [[nodiscard]] double output_seconds() const { return filter_.output_seconds(); }
  [[nodiscard]] std::int64_t bytes() const;

 private:
  enum Plane { samples, sums, weights, operand, spare, planes };

  [[nodiscard]] T* plane(Plane which) const { return memory_.data() + which * plane_pitch_; }
  [[nodiscard]] Triple shape_for(const Triple& outputs) const;
  void take(const OrientedKernel<T>& kernel);
  void interpolate_tile(const Item& item, const Box& box);
  void sum_and_find_nan(const Triple& outputs, bool has_nan);
  void sum_and_divide(const Triple& outputs);

  Problem problem_;
  bool by_separable_passes_;
  Triple tile_;
  std::int64_t lanes_;
  BoxReader reader_;
  BoxWriter writer_;
  LocalFilter<T> filter_;
  std::int64_t serial_ = 0;  ///< Of the kernel that the filter and the next two belong to.
  std::optional<GapSum<T>> gap_sum_;
  Division<T> division_{};
  double window_seconds_;
  std::int64_t plane_pitch_;
  Scratch<T> memory_;
  WindowPeaks<T> peaks_;
  std::vector<std::int64_t> doubtful_;
};

}  // namespace faltung::convolution::cpu
