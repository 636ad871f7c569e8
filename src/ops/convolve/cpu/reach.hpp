#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ops/convolve/cpu/box_io.hpp"

namespace faltung::convolution::cpu {

/// The samples that a box of outputs needs along one axis. Where the boundary only repeats samples that the
/// box reads anyway, they are loaded and filtered once, however far the kernel overhangs the input.
class Reach {
 public:
  static constexpr std::int64_t fill = -1;

  /// With `is_sliding`, the samples under any few neighbouring windows must be neighbours too.
  void cover(const Problem& problem, Axis axis, const Box& outputs, bool is_sliding) {
    const std::int64_t start = outputs.origin[axis] - problem.lead[axis];
    const std::int64_t extent = problem.input[axis];
    positions_ = outputs.extent[axis] + problem.kernel[axis] - 1;
    before_ = std::clamp<std::int64_t>(-start, 0, positions_);
    count_ = std::max<std::int64_t>(std::min(start + positions_, extent) - start - before_, 0);
    margins_.clear();
    bool is_closed = count_ > 0;
    for (std::int64_t margin = 0; margin < positions_ - count_; ++margin) {
      const std::int64_t index = fold_index(start + position_of(margin), extent, problem.boundary);
      margins_.push_back(index < 0 ? fill : index - start - before_);
      is_closed &= index < 0 || (margins_.back() >= 0 && margins_.back() < count_);
    }
    const bool jumps = is_sliding && problem.boundary == Boundary::wrap && count_ > problem.kernel[axis];
    if (!is_closed || jumps) {
      before_ = 0;
      count_ = positions_;
      margins_.clear();
    }
    first_ = outputs.origin[axis] + before_;
  }

  /// The samples to load, in the indices of `BoxReader`.
  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Positions count from the start of the first window. So many lie before the loaded samples.
  [[nodiscard]] std::int64_t before() const { return before_; }
  [[nodiscard]] std::int64_t margins() const { return positions_ - count_; }
  [[nodiscard]] std::int64_t position_of(std::int64_t margin) const {
    return margin < before_ ? margin : margin + count_;
  }

  /// Which of the loaded samples a position holds, or `fill`.
  [[nodiscard]] std::int64_t operator[](std::int64_t position) const {
    if (position < before_) return margins_[position];
    return position < before_ + count_ ? position - before_ : margins_[position - count_];
  }

  /// Applies the boundary rule on both sides of a row of the loaded pixels.
  template <class T>
  void extend(T* row, std::int64_t channels, T fill_value) const {
    for (std::int64_t channel = 0; channel < channels; ++channel, ++row) {
      for (std::int64_t margin = 0; margin < margins(); ++margin) {
        const std::int64_t source = margins_[margin];
        row[(position_of(margin) - before_) * channels] =
            source == fill ? fill_value : row[source * channels];
      }
    }
  }

 private:
  std::int64_t positions_ = 0;
  std::int64_t before_ = 0;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  std::vector<std::int64_t> margins_;
};

}  // namespace faltung::convolution::cpu
