#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/cpu/tile_interpolator.hpp"

namespace faltung::convolution::cpu {

/// One thread's share of direct sums. A tile is summed as if it had no gaps, and handed over to interpolation
/// at the first NaN, so clean data pays only for a look at its sums.
template <class T>
class DirectWorker {
 public:
  explicit DirectWorker(const DirectSum<T>& sum) : sum_(sum), scratch_(sum.make_scratch()) {}

  [[nodiscard]] std::int64_t bytes() const {
    return scratch_.bytes() + (interpolator_ ? interpolator_->bytes() : 0);
  }

  /// The box is no larger than a tile. `kernels` has one for all the item's channels, or one for each, and
  /// `taps` are theirs.
  void sum(const Item& item, std::span<const OrientedKernel<T>> kernels, DirectTaps<T> taps, const Box& box,
           bool is_loaded = false) {
    if (sum_.sum(item, taps, box, scratch_, is_loaded)) return;
    const Problem& problem = sum_.problem();
    if (!interpolator_) {
      Triple part = interpolation_tile(problem);
      for (const Axis axis : {z_axis, y_axis, x_axis}) part[axis] = std::min(part[axis], sum_.tile()[axis]);
      interpolator_.emplace(problem, false, part);
    }
    Item channel = item;
    channel.channels = 1;
    for (std::int64_t index = 0; index < item.channels; ++index) {
      interpolator_->interpolate(channel, kernels[index % kernels.size()], box);
      channel.input.data += size_of(problem.input_type);
      channel.output.data += size_of(problem.output_type);
      for (Grid& other : channel.others) other.data += other.strides[x_axis] / item.channels;
    }
  }

 private:
  const DirectSum<T>& sum_;
  Scratch<T> scratch_;
  std::optional<TileInterpolator<T>> interpolator_;
};

}  // namespace faltung::convolution::cpu
