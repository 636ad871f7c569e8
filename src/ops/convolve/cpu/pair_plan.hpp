#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "ops/convolve/cpu/box_io.hpp"
#include "ops/convolve/cpu/cost.hpp"
#include "transform/float/cpu/block_transform.hpp"

namespace faltung::convolution::cpu {

/// What all threads and all kernels share while the pairs of one problem are convolved. `T` is its sum type.
template <class T>
class PairPlan {
 public:
  PairPlan(const Problem& oriented, const floating::BlockLayout& layout, const Device& device);

  [[nodiscard]] const floating::BlockLayout& layout() const { return transform.layout(); }
  /// Those of a block's first `outputs` that lie in a leaf.
  [[nodiscard]] Box outputs_in(std::int64_t leaf, const Triple& outputs) const;
  /// For bands. With float32 sums, the first thread that needs it builds it.
  [[nodiscard]] const floating::BlockTransform<double>& wide_transform() const;
  [[nodiscard]] std::int64_t bytes() const {
    return transform.twiddle_bytes() + (wide_ ? wide_->twiddle_bytes() : 0);
  }

  const Problem problem;
  const floating::BlockTransform<T> transform;
  const BoxReader reader;
  const BoxWriter writer;
  const HardCosts costs;
  const std::vector<Triple> leaf_origins;
  const double blocks_over_a_sample;  ///< At most.

 private:
  mutable std::once_flag has_wide_;
  mutable std::optional<floating::BlockTransform<double>> wide_;
};

}  // namespace faltung::convolution::cpu
