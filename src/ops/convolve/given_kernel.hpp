#pragma once

#include <memory>
#include <optional>

#include "faltung/convolve.hpp"
#include "faltung/kernels.hpp"

namespace faltung::convolution {

/// A caller's kernel: a view of its taps, or lines whose product they are. With lines, the view has only the
/// kernel's shape and type.
class GivenKernel : public ConstView {
 public:
  GivenKernel(const ConstView& taps) : ConstView(taps) {}
  /// These two keep what they refer to.
  GivenKernel(const Array& taps) : ConstView(taps), owner_(taps) {}
  GivenKernel(const kernels::Kernel& kernel, std::size_t rank);

  /// Null unless it was given as lines.
  [[nodiscard]] const kernels::Lines* lines() const { return lines_.get(); }
  /// Whether it came from a `kernels::Kernel`.
  [[nodiscard]] bool is_described() const { return is_described_; }

 private:
  explicit GivenKernel(kernels::Lines lines);

  std::optional<Array> owner_;
  std::shared_ptr<const kernels::Lines> lines_;
  bool is_described_ = false;
};

/// The axes of the image that the kernel filters, given those that the caller named, if any.
[[nodiscard]] std::vector<int> axes_for(const kernels::Kernel& kernel, const Shape& image,
                                        const std::vector<int>& named);

/// The options with the kernel's axes and its default boundary.
[[nodiscard]] ConvolutionOptions options_for(const kernels::Kernel& kernel, const Shape& image,
                                             ConvolutionOptions options);

}  // namespace faltung::convolution
