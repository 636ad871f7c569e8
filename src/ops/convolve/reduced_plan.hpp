#pragma once

#include "ops/convolve/reduction.hpp"

namespace faltung::convolution {

/// A `ConvolutionPlan` for a reduction that says more than options can.
class ReducedPlan : public Plan {
 public:
  ReducedPlan(Reduction reduction, const ConstView& image, const GivenKernel& kernel,
              const ConvolutionOptions& options, Stream stream = {});

  void set_kernel(const GivenKernel& kernel, Stream stream = {});
  void run(const ConstView& image, const View& out, Stream stream = {});
};

}  // namespace faltung::convolution
