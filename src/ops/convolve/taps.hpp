#pragma once

#include <vector>

#include "ops/convolve/reduction.hpp"
#include "ops/convolve/tap_stack.hpp"

namespace faltung::convolution {

/// A caller's kernels in the order of the canonical problem. Each vector has the real parts and, for a
/// complex kernel, then the imaginary ones. One of the two is empty, and both are for a kernel
/// that is known by its factors alone.
struct Kernels {
  /// Checked, and normalised and conjugated as the options ask.
  std::vector<std::vector<double>> on_host = {};
  /// Views of the device's memory, whose values are yet to be normalised.
  std::vector<ConstView> on_device = {};
  bool are_to_be_conjugated = false;  ///< Those too.
  /// Of each kernel on the host, if the separable method can take them all.
  std::vector<Factors> factors = {};
};

/// The least share of the sum of their magnitudes that taps must sum to, if that sum is to divide. One that
/// has nearly cancelled, as a wavelet's has, gives a scale that means nothing.
constexpr double least_share_of_sum = 0.01;

/// From host memory. Refuses taps that are not finite, or cannot serve the options.
[[nodiscard]] Kernels read_taps(const Reduction& reduction, const GivenKernel& kernel);

/// From a device's memory, which is not read.
[[nodiscard]] Kernels refer_to_taps(const Reduction& reduction, const ConstView& kernel);

/// Each kernel reversed and conjugated.
[[nodiscard]] Kernels adjoint_of(const Reduction& reduction, Kernels kernels);

/// The reduction's problem, with what follows from the taps and from where they lie.
[[nodiscard]] Problem problem_with(const Reduction& reduction, const Kernels& kernels);

}  // namespace faltung::convolution
