#pragma once

#include <algorithm>
#include <cstdint>

#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {

/// The outputs that a block of this length yields along an axis. Between zeros, one block yields them all if
/// the last windows wrap round onto the zeros before the input.
inline std::int64_t yield_of(const Problem& problem, std::size_t axis, std::int64_t length) {
  const std::int64_t outputs = problem.output[axis];
  const std::int64_t lead = problem.lead[axis];
  const std::int64_t unwrapped = length - problem.kernel[axis] + 1;
  const bool may_wrap = pads_with_zeros(problem) && !problem.interpolate &&
                        length >= std::max(lead + problem.input[axis], outputs) &&
                        unwrapped + lead >= outputs;
  return may_wrap ? std::max(unwrapped, outputs) : unwrapped;
}

/// The outputs of one item, cut into what blocks of one shape yield, two to a transform. A transform's
/// rounding errors reach both its blocks, so a pair never spans an axis along which the kernel has one tap:
/// a bright row or plane leaves a faint neighbour alone.
class BlockPairs {
 public:
  BlockPairs(const Problem& problem, const Triple& block)
      : slices_({{}, problem.output}, slice_of(problem, block)),
        yield_{yield_of(problem, z_axis, block[z_axis]), yield_of(problem, y_axis, block[y_axis]),
               yield_of(problem, x_axis, block[x_axis])},
        slice_blocks_(Tiling(slices_[0], yield_).size()),
        slice_pairs_(ceil_div(slice_blocks_, 2)) {}

  [[nodiscard]] std::int64_t size() const { return slices_.size() * slice_pairs_; }
  [[nodiscard]] std::int64_t blocks() const { return slices_.size() * slice_blocks_; }

  /// The outputs of the first or the second block of a pair. A second block may have none.
  [[nodiscard]] Box outputs(std::int64_t pair, int part) const {
    const std::int64_t block = pair % slice_pairs_ * 2 + part;
    return block < slice_blocks_ ? Tiling(slices_[pair / slice_pairs_], yield_)[block] : Box{};
  }

 private:
  static Triple slice_of(const Problem& problem, Triple block) {
    for (std::size_t axis = 0; axis < block.size(); ++axis) {
      if (problem.kernel[axis] > 1) block[axis] = problem.output[axis];
    }
    return block;
  }

  Tiling slices_;
  Triple yield_;
  std::int64_t slice_blocks_;
  std::int64_t slice_pairs_;
};

}  // namespace faltung::convolution::cpu
