#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/cpu/tile_interpolator.hpp"

namespace faltung::convolution::cpu {

/// One thread's share of direct sums. A tile is summed as if it had no gaps, and handed over to interpolation
/// at the first NaN, so clean data pays only for a look at its sums.
template <class T>
class DirectWorker {
 public:
  /// It refers to `taps`.
  DirectWorker(std::shared_ptr<const DirectSum<T>> sum, Taps taps)
      : sum_(std::move(sum)), taps_(taps), scratch_(sum_->make_scratch()) {}

  [[nodiscard]] const Triple& tile() const { return sum_->tile(); }
  [[nodiscard]] std::int64_t bytes() const {
    return scratch_.bytes() + (interpolator_ ? interpolator_->bytes() : 0);
  }

  /// The box is no larger than `tile()`.
  void sum(const Item& item, const Box& box) {
    if (sum_->sum(item, box, scratch_)) return;
    const Problem& problem = sum_->problem();
    if (!interpolator_) {
      Triple part = interpolation_tile(problem);
      for (const Axis axis : {z_axis, y_axis, x_axis}) part[axis] = std::min(part[axis], tile()[axis]);
      interpolator_.emplace(problem, taps_, std::nullopt, part);
    }
    Item channel{item.input, item.output, item.others};
    for (std::int64_t index = 0; index < item.channels; ++index) {
      interpolator_->interpolate(channel, box);
      channel.input.data += size_of(problem.input_type);
      channel.output.data += size_of(problem.output_type);
      for (Grid& other : channel.others) other.data += other.strides[x_axis] / item.channels;
    }
  }

 private:
  std::shared_ptr<const DirectSum<T>> sum_;
  Taps taps_;
  Scratch<T> scratch_;
  std::optional<TileInterpolator<T>> interpolator_;
};

}  // namespace faltung::convolution::cpu
