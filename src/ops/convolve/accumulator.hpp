#pragma once

#include "ops/convolve/problem.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::convolution {

/// Adds boxes of float32 or float64 in place, on any device.
class Accumulator {
 public:
  Accumulator(ElementType real_type, const Device& device);

  /// Queues output += input. No two elements of the boxes share memory.
  void operator()(const Operands& boxes, const Triple& extents, Stream stream);

 private:
  ElementType real_type_;
  std::unique_ptr<Kernel> kernel_;  ///< Null on the CPU.
};

}  // namespace faltung::convolution
