#pragma once

#include <array>
#include <functional>
#include <vector>

#include "ops/convolve/given_kernel.hpp"
#include "ops/convolve/problem.hpp"

namespace faltung::convolution {

/// Images whose channels share a kernel run one by one, which does not pay for many small ones.
constexpr std::int64_t fewest_channel_pixels = 1 << 18;

/// What `scipy.ndimage` means by a convolution, where options cannot say it. They are for direct sums of real
/// data under one kernel of at most 256 taps, without interpolation.
struct Conventions {
  bool skips_zeros = false;
  bool sums_in_float64 = false;
  std::optional<double> truncation_margin = {};  ///< If there is one, results follow `Rule::truncate`.
};

/// A caller's convolution, checked and reduced to the canonical problem. It knows only the shape of the
/// kernel.
struct Reduction {
  Problem problem;  ///< With the types of the real parts.
  ElementType input_type = ElementType::float32;
  ElementType output_type = ElementType::float32;
  Conventions conventions;
  bool has_complex_taps = false;
  bool correlates = false;
  bool normalizes = false;
  bool is_linear = true;
  bool names_dense_method = false;  ///< Whether lines must be expanded, however long.
  bool marks_gaps = false;          ///< Whether each NaN sample makes its own output NaN after interpolation.
  /// For that, the index of the first output's own sample. It is empty where it is zero, as in mode `same`.
  Shape own_sample;
  /// In an adjoint, the forward problem, if the result is its extended image and has still to be folded.
  std::optional<Problem> folded_into;
  /// The axis of the output behind z, y and x, or -1. The others are the batch.
  std::array<int, 3> image_axes{-1, -1, -1};
  Shape input_shape;  ///< Its batch axes broadcast to the output's.
  Shape output_shape;
  /// In a bank's adjoint, the shape that the output is summed to at last. Otherwise empty.
  Shape summed_shape;
  Shape kernel_shape;              ///< As the caller has it.
  std::vector<int> filtered_axes;  ///< Of the output, one for each of the kernel's last axes.
  std::vector<int> kernel_order;   ///< The kernel's axes: those of the stack, and then as along z, y and x.
  Shape stack_shape;               ///< How many kernels lie along each axis of the output.

  [[nodiscard]] bool needs_sums() const { return normalizes || !is_linear; }
};

/// How far the kernel reaches before and after an axis. So many more samples make the mode `valid`.
[[nodiscard]] std::pair<std::int64_t, std::int64_t> margins_of(Mode mode, std::int64_t taps,
                                                               std::int64_t origin, bool correlate);

/// Reads neither view. The image's strides decide which axis becomes x, and so bear on speed alone.
[[nodiscard]] Reduction reduce(const ConstView& image, const GivenKernel& kernel,
                               const ConvolutionOptions& options, const Conventions& conventions = {});

/// Calls `run` as few times as the strides of the batch axes allow. One call spans an axis of the stack and
/// one of the batch.
void for_each_batch(const Reduction& reduction, const ConstView& image, const View& out,
                    const std::function<void(const Operands&)>& run);

}  // namespace faltung::convolution
