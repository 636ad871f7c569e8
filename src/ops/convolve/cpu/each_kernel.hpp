#pragma once

#include <functional>

#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// An executor for the one kernel that it was built with.
class KernelExecutor {
 public:
  virtual ~KernelExecutor() = default;

  virtual void run(const Operands& operands) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

/// Serves a stack with an executor for each kernel, which `build` makes anew for new taps.
[[nodiscard]] std::unique_ptr<Executor> for_each_kernel(
    const Problem& problem, std::function<std::unique_ptr<KernelExecutor>(const Problem&, Taps)> build);

}  // namespace faltung::convolution::cpu
