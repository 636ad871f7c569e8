#pragma once

#include <array>

#include "ops/convolve/cpu/block_filter.hpp"
#include "ops/convolve/cpu/complex_steps.hpp"
#include "ops/convolve/cpu/judge.hpp"
#include "ops/convolve/cpu/pair_plan.hpp"
#include "ops/convolve/cpu/sign_check.hpp"

namespace faltung::convolution::cpu {

/// A complex kernel as the transform and direct sums see it.
template <class T>
struct ComplexKernel {
  const BlockFilter<T>& filter;
  Taps real, imaginary;
};

/// Convolves a block of complex samples by one transform, if it is easy. It serves one thread.
template <class T>
class ComplexBlock {
 public:
  ComplexBlock(const PairPlan<T>& plan, const Judge& judge);

  /// The items are the two parts of the samples and of the result. On failure their outputs may hold
  /// anything.
  [[nodiscard]] bool convolve(const std::array<Item, 2>& items, const Box& outputs,
                              const ComplexKernel<T>& kernel);
  [[nodiscard]] std::int64_t bytes() const { return block_.bytes() + numbers_.bytes(); }

 private:
  [[nodiscard]] Levels load(const std::array<Item, 2>& items, const Box& outputs) const;
  void store(std::int64_t leaf, const std::array<Item, 2>& items, const Box& box) const;

  const PairPlan<T>& plan_;
  const Judge& judge_;
  PairBlock<T> block_;
  Scratch<T> numbers_;  ///< A leaf with its parts side by side.
  SignCheck<T> signs_;
  ComplexCode<T> code_ = complex_code<T>();
};

}  // namespace faltung::convolution::cpu
