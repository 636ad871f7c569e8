#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "ops/convolve/cpu/block_filter.hpp"
#include "ops/convolve/cpu/box_io.hpp"
#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/judge.hpp"

namespace faltung::convolution::cpu {

/// What all threads share while they convolve the pairs of one problem. `T` is its sum type.
template <class T>
class PairPlan {
 public:
  PairPlan(const Problem& oriented, std::vector<double> turned_taps, const floating::BlockLayout& layout,
           const Device& device);

  /// For bands. With float32 sums, the first thread that needs it builds it.
  [[nodiscard]] const BlockFilter<double>& wide_filter() const;
  [[nodiscard]] std::int64_t bytes() const { return filter.bytes() + (wide_ ? wide_->bytes() : 0); }

  const Problem problem;
  const std::vector<double> taps;
  const BlockFilter<T> filter;
  const Judge judge;
  const BoxReader reader;
  const BoxWriter writer;
  const HardCosts costs;
  const std::vector<Triple> leaf_origins;
  /// The squares that flushing may remove from a pair, over the squares of its samples and of the 1-norm.
  const double flush_allowance;

 private:
  mutable std::once_flag has_wide_;
  mutable std::optional<BlockFilter<double>> wide_;
};

}  // namespace faltung::convolution::cpu
