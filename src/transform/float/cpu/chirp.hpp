#pragma once

#include <cstdint>

#include "transform/float/cpu/axis_plan.hpp"
#include "transform/float/cpu/block_transform.hpp"
#include "transform/float/cpu/line_copies.hpp"

namespace faltung::floating {

/// Bluestein's method for one dense complex line. Since 2 j k = j^2 + k^2 - (k - j)^2, a transform is a
/// product with the chirp exp(-pi i j^2 / n), a convolution with its conjugate, and the same product again.
template <class T>
class Chirp {
 public:
  explicit Chirp(const AxisPlan& plan);

  /// The real numbers that a thread needs to work in.
  [[nodiscard]] std::int64_t block_size() const { return convolution_.layout().elements(); }
  [[nodiscard]] std::int64_t bytes() const;

  /// Reads `chirp_inputs` complex numbers, and only then writes `chirp_outputs`.
  void run(const T* input, T* out, T* block) const;

 private:
  class Stream;

  void make_chirp(const LineProblem& problem);
  void make_spectrum(const AxisPlan& plan);

  std::int64_t inputs_;
  std::int64_t outputs_;
  BlockTransform<T> convolution_;
  CopyCode<T> copies_;
  std::int64_t plane_size_;
  Scratch<T> chirp_;  ///< The real parts, then the imaginary parts.
  Scratch<T> spectrum_;
};

}  // namespace faltung::floating
