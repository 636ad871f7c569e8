#pragma once

#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "memory/post.hpp"
#include "ops/convolve/problem.hpp"

namespace faltung::convolution {

/// Taps on the host in C order: finite, and finite in their problem's sum type.
using Taps = std::span<const double>;

[[nodiscard]] inline double sum_of(Taps taps) {
  return static_cast<double>(std::accumulate(taps.begin(), taps.end(), 0.0L));
}

/// The real kernels of a problem, one after another. They come from the host, or are written on the device
/// and then never leave it.
class TapStack {
 public:
  TapStack(const Problem& problem, const Device& device);

  /// `fills` has one for each kernel where the problem's `fills_differ`.
  void assign(Taps values, Taps fills = {});

  /// For the caller to write the taps to, with the shape of `pattern`: the stack's axes and then a kernel's.
  /// To interpolate, their sums must follow.
  [[nodiscard]] View room_for(const Shape& pattern);

  /// These two only after `assign`.
  [[nodiscard]] Taps operator[](std::int64_t kernel) const {
    return Taps(values_).subspan(kernel * count_, count_);
  }
  [[nodiscard]] double fill(std::int64_t kernel) const { return fills_.at(kernel); }

  /// In the sum type, as kernels/convolve/taps/layout.cl says. Taps from the host are sent when they are
  /// first asked for. An executor may keep the buffer, which holds these taps until the next are set.
  [[nodiscard]] const Buffer& on_device(Stream stream) const;

 private:
  [[nodiscard]] const Buffer& buffer() const;

  const Device& device_;
  ElementType type_;
  std::int64_t kernels_;
  std::int64_t count_;  ///< Of one kernel's taps.
  std::int64_t pitch_;
  std::vector<double> values_;
  std::vector<double> fills_;
  mutable Buffer buffer_;
  mutable std::optional<Post> post_;
  mutable bool is_unsent_ = false;
};

}  // namespace faltung::convolution
