#pragma once

#include <optional>

#include "ops/convolve/cpu/direct_worker.hpp"
#include "ops/convolve/cpu/pair_interpolator.hpp"
#include "ops/convolve/cpu/pair_sums.hpp"

namespace faltung::convolution::cpu {

/// Takes pairs of blocks from the input to the output, each by the cheapest way that keeps the rules of
/// accuracy. The way depends on the pair's samples and its kernel alone. It serves one thread.
template <class T>
class PairConvolver {
 public:
  explicit PairConvolver(const PairPlan<T>& plan) : plan_(plan), sums_(plan) {}

  /// `is_loaded` says that the last pair had the same samples.
  void convolve(const Pair& pair, const PairKernel<T>& kernel, bool is_loaded);
  [[nodiscard]] std::int64_t bytes() const;

 private:
  [[nodiscard]] bool propagate();
  void sum_directly(const Box& outputs);

  const PairPlan<T>& plan_;
  PairSums<T> sums_;

  // These are made when they are first needed.
  std::optional<PairInterpolator<T>> interpolator_;
  std::optional<DirectSum<T>> direct_sum_;
  std::optional<DirectWorker<T>> direct_;
};

}  // namespace faltung::convolution::cpu
