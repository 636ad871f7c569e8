#pragma once

#include <cstdint>
#include <vector>

#include "faltung/view.hpp"
#include "transform/float/kind.hpp"

namespace faltung::floating {

/// Equal transforms of one axis.
struct LineProblem {
  Kind kind;
  std::int64_t length;  ///< Of the samples.
  std::int64_t lines;
  double scale = 1;

  [[nodiscard]] bool reads_reals() const { return kind == Kind::real_forward; }
  [[nodiscard]] bool writes_reals() const { return kind == Kind::real_inverse; }
  [[nodiscard]] bool is_real() const { return reads_reals() || writes_reals(); }
  [[nodiscard]] bool is_inverse() const { return kind == Kind::inverse || writes_reals(); }

  /// Whether pairs of real samples are transformed as complex ones.
  [[nodiscard]] bool is_packed() const { return is_real() && length % 2 == 0; }
  [[nodiscard]] std::int64_t complex_length() const { return is_packed() ? length / 2 : length; }

  [[nodiscard]] std::int64_t frequencies() const { return is_real() ? length / 2 + 1 : length; }
  [[nodiscard]] std::int64_t input_length() const { return writes_reals() ? frequencies() : length; }
  [[nodiscard]] std::int64_t output_length() const { return reads_reals() ? frequencies() : length; }
  [[nodiscard]] std::int64_t input_parts() const { return reads_reals() ? 1 : 2; }
  [[nodiscard]] std::int64_t output_parts() const { return writes_reals() ? 1 : 2; }
};

/// One axis of the input and the output. Steps count real numbers.
struct Loop {
  std::int64_t count;
  std::int64_t input_step;
  std::int64_t output_step;
};

/// Where the lines along one axis lie in the input and the output.
struct Lines {
  std::int64_t input_step;  ///< Between the elements of a line.
  std::int64_t output_step;
  std::vector<Loop> loops;  ///< At least one; the fastest comes first.

  /// The offsets of `count` lines from number `first` on.
  void locate(std::int64_t first, std::int64_t count, std::int64_t* input, std::int64_t* output) const;
};

/// Numbers the lines in the order that the output has them in memory.
[[nodiscard]] Lines lines_along(int axis, const ConstView& input, const ConstView& out,
                                std::int64_t real_bytes);

/// The twiddles, part by part, that turn the transform of packed samples into their spectrum or back.
template <class T>
[[nodiscard]] std::vector<T> packing_twiddles(const LineProblem& problem);

}  // namespace faltung::floating
