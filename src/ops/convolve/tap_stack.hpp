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

/// Lines of taps along z, y and x, whose outer product is a kernel. Those along y and x have a 1-norm of 1,
/// so that no intermediate sum outgrows the samples, and are exactly 1 where they have one tap.
using Factors = std::array<std::vector<double>, 3>;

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
  /// Separable kernels. Without `values`, those are the products of the factors, made when first asked for.
  void assign(std::vector<Factors> factors, Taps values);

  /// For the caller to write the taps to, with the shape of `pattern`: the stack's axes and then a kernel's.
  /// To interpolate, their sums must follow.
  [[nodiscard]] View room_for(const Shape& pattern);

  /// These only after `assign`. The taps must not be asked for where the problem `is_only_factors`.
  [[nodiscard]] Taps operator[](std::int64_t kernel) const;
  [[nodiscard]] bool has_factors() const { return !factors_.empty(); }
  [[nodiscard]] const Factors& factors(std::int64_t kernel) const { return factors_.at(kernel); }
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
  mutable std::vector<double> values_;
  std::vector<Factors> factors_;
  std::vector<double> fills_;
  mutable Buffer buffer_;
  mutable std::optional<Post> post_;
  mutable bool is_unsent_ = false;
};

}  // namespace faltung::convolution
