#pragma once

#include <cstdint>

#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {

/// The outputs of one item, cut into what blocks of one shape yield, two to a transform. A transform's
/// rounding errors reach both its blocks, so a pair never spans an axis along which the kernel has one tap:
/// a bright row or plane leaves a faint neighbour alone.
class BlockPairs {
 public:
  BlockPairs(const Problem& problem, const Triple& block)
      : slices_({{}, problem.output}, slice_of(problem, block)),
        yield_{block[0] - problem.kernel[0] + 1, block[1] - problem.kernel[1] + 1,
               block[2] - problem.kernel[2] + 1},
        slice_blocks_(Tiling(slices_[0], yield_).size()),
        slice_pairs_(ceil_div(slice_blocks_, 2)) {}

  [[nodiscard]] std::int64_t size() const { return slices_.size() * slice_pairs_; }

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
