#pragma once

#include <vector>

#include "ops/convolve/gradient/partial_sums.hpp"

namespace faltung::convolution::gradient {

/// The sums of all the taps of a stack, to which layers are added in a fixed order.
class Totals {
 public:
  Totals(const Problem& problem, const Device& device);

  /// The next layers for each kernel replace its sums.
  void restart() { is_started_.assign(is_started_.size(), false); }

  /// Adds or, with a `sign` of -1, subtracts. Two calls have the same kernels or none in common.
  void add(const Layers& layers, const StackOrder& stack, int sign, Stream stream);

  /// With the stack's axes and then a kernel's.
  [[nodiscard]] ConstView view(const Shape& shape) const { return {sums_.address, type_, shape}; }
  [[nodiscard]] std::int64_t scratch_bytes() const { return sums_.bytes; }

 private:
  template <class T>
  void add_on_cpu(const Layers& layers, const StackOrder& stack, int sign, bool is_added);

  ElementType type_;
  std::int64_t taps_;
  Buffer sums_;
  std::vector<bool> is_started_;
  std::unique_ptr<Kernel> kernel_;  ///< Null on the CPU.
};

}  // namespace faltung::convolution::gradient
