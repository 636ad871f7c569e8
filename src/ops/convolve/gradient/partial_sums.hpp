#pragma once

#include <memory>
#include <optional>

#include "ops/convolve/problem.hpp"
#include "plan/float64_rate.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::convolution::gradient {

/// Sums of the problem's sum type: `count` layers, each with the dense taps of the kernels of one call.
struct Layers {
  Address address;
  std::int64_t count = 0;
};

/// A way to compute, for a real problem whose output holds the cotangent g,
///
///     gradient[kernel of b, j] = sum over b and i of g[b, i] * x[b, i + j - lead]
///
/// in layers that are still to be added up. How the terms are grouped depends on the problem alone.
class PartialSums {
 public:
  virtual ~PartialSums() = default;

  /// Reads both operands. The layers last until the next call.
  [[nodiscard]] virtual Layers run(const Operands& operands, Stream stream) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

[[nodiscard]] std::unique_ptr<PartialSums> direct_on_cpu(const Problem& problem, const Device& device);
[[nodiscard]] std::unique_ptr<PartialSums> direct_on_gpu(const Problem& problem, const Accelerator& device);

/// The time of all the products on one CPU thread, or on a whole GPU.
[[nodiscard]] inline double direct_seconds(const Problem& problem, const Device& device) {
  constexpr double share_of_peak = 0.6;
  const bool is_wide = problem.sum_type == ElementType::float64;
  return static_cast<double>(problem.batch * volume(problem.output)) *
         static_cast<double>(volume(problem.kernel)) /
         (share_of_peak * (is_wide ? float64_rate(device) : device.rates.float32_fmas));
}

/// Null if the method "fft" cannot serve, or is not expected to take less than `seconds`.
[[nodiscard]] std::unique_ptr<PartialSums> by_transform(const Problem& problem, const Device& device,
                                                        double seconds);

}  // namespace faltung::convolution::gradient
