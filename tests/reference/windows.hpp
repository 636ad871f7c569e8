#pragma once

/// Reductions over each window of an image that is already extended.

#include <cstdint>
#include <vector>

#include "reference/tensor.hpp"

namespace faltung::reference {

using Values = std::vector<double>;
using Sums = std::vector<long double>;

/// In elements, for C order.
[[nodiscard]] Strides element_strides(const Shape& shape);

/// Samples are those of the extended image, weights those of a correlation, and results are in C order.
class Windows {
 public:
  /// `axes` has the image axis of each kernel axis.
  Windows(const Shape& extended, const Shape& kernel, const std::vector<std::size_t>& axes);

  [[nodiscard]] const Shape& output_shape() const { return output_; }

  /// In long double if `is_wide`, and else in double.
  [[nodiscard]] Sums sums(const Values& samples, const Values& weights, bool is_wide) const;

  /// The largest finite magnitudes.
  [[nodiscard]] Values peaks(const Values& samples) const;

  /// The `Signs` of the products, none of which underflows.
  [[nodiscard]] std::vector<std::uint8_t> signs(const Values& samples, const Values& weights) const;

 private:
  Shape output_;
  Shape kernel_;
  Strides tap_strides_;
  std::vector<std::int64_t> rows_;  ///< Where each output row's first window starts.
  std::vector<std::int64_t> taps_;  ///< Where each tap lies within a window.
};

}  // namespace faltung::reference
