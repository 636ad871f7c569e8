#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "ops/convolve/cpu/orientation.hpp"

namespace faltung::convolution::cpu {

/// One kernel of a stack, until the stack takes new taps. `T` is the problem's sum type.
template <class T>
struct OrientedKernel {
  Taps taps;
  const T* rounded = nullptr;
  const Factors* factors = nullptr;  ///< Where the stack has them.
  std::optional<double> fill;        ///< Where the problem's fills differ.
  /// Never 0 and never used twice by a stack, so a thread can tell whether what it derived still holds.
  std::int64_t serial = 0;
};

/// A problem's kernels in the order of its `Orientation`.
template <class T>
class KernelStack {
 public:
  explicit KernelStack(const Orientation& orientation)
      : orientation_(orientation),
        kernels_(orientation.problem().kernels),
        count_(volume(orientation.problem().kernel)),
        taps_(kernels_ * count_),
        rounded_(is_wide ? 0 : taps_.size()),
        fills_(orientation.problem().fills_differ ? kernels_ : 0) {}

  void assign(const TapStack& stack) {
    factors_.clear();
    for (std::int64_t kernel = 0; kernel < kernels_; ++kernel) {
      orientation_.turn(stack[kernel], &taps_[kernel * count_]);
      if (stack.has_factors()) factors_.push_back(orientation_.turned(stack.factors(kernel)));
      if (!fills_.empty()) fills_[kernel] = stack.fill(kernel);
    }
    if (!is_wide)
      std::ranges::transform(taps_, rounded_.begin(), [](double tap) { return static_cast<T>(tap); });
    first_serial_ += kernels_;
  }

  [[nodiscard]] OrientedKernel<T> operator[](std::int64_t index) const {
    OrientedKernel<T> kernel{.taps = Taps(taps_).subspan(index * count_, count_),
                             .factors = factors_.empty() ? nullptr : &factors_[index],
                             .fill = fills_.empty() ? std::nullopt : std::optional(fills_[index]),
                             .serial = first_serial_ + index};
    if constexpr (is_wide) {
      kernel.rounded = kernel.taps.data();
    } else {
      kernel.rounded = &rounded_[index * count_];
    }
    return kernel;
  }

 private:
  static constexpr bool is_wide = std::is_same_v<T, double>;

  const Orientation& orientation_;
  std::int64_t kernels_;
  std::int64_t count_;  ///< Of one kernel's taps.
  std::vector<double> taps_;
  std::vector<T> rounded_;
  std::vector<Factors> factors_;
  std::vector<double> fills_;
  std::int64_t first_serial_ = 0;
};

}  // namespace faltung::convolution::cpu
