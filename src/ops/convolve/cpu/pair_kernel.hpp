#pragma once

#include <mutex>
#include <optional>

#include "ops/convolve/cpu/block_filter.hpp"
#include "ops/convolve/cpu/judge.hpp"
#include "ops/convolve/cpu/kernel_stack.hpp"
#include "ops/convolve/cpu/pair_plan.hpp"

namespace faltung::convolution::cpu {

/// All that the FFT method derives from one kernel's taps. One object serves many threads.
template <class T>
class PairKernel {
 public:
  /// It overwrites `spectrum`, which has the size of a block.
  PairKernel(const PairPlan<T>& plan, const OrientedKernel<T>& kernel, const Scratch<T>& spectrum);

  /// For bands. With float32 sums, the first thread that needs it builds it.
  [[nodiscard]] const BlockFilter<double>& wide_filter() const;
  [[nodiscard]] std::int64_t wide_bytes() const { return wide_ ? wide_->bytes() : 0; }

  const OrientedKernel<T> oriented;
  const BlockFilter<T> filter;
  const Judge judge;
  /// The squares that flushing may remove from a pair, over the squares of its samples and of the 1-norm.
  const double flush_allowance;

 private:
  const PairPlan<T>& plan_;
  mutable std::once_flag has_wide_;
  mutable std::optional<BlockFilter<double>> wide_;
};

/// The memory for one kernel at a time.
template <class T>
class KernelSlot {
 public:
  explicit KernelSlot(const PairPlan<T>& plan) : plan_(plan), spectrum_(plan.layout().elements()) {}

  /// Derives it unless the slot has it already.
  const PairKernel<T>& take(const OrientedKernel<T>& kernel) {
    if (!kernel_ || kernel_->oriented.serial != kernel.serial) kernel_.emplace(plan_, kernel, spectrum_);
    return *kernel_;
  }

  [[nodiscard]] std::int64_t bytes() const {
    return spectrum_.bytes() + (kernel_ ? kernel_->wide_bytes() : 0);
  }

 private:
  const PairPlan<T>& plan_;
  Scratch<T> spectrum_;
  std::optional<PairKernel<T>> kernel_;
};

}  // namespace faltung::convolution::cpu
