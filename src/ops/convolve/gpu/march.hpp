#pragma once

#include "ops/convolve/solver.hpp"

/// The host's side of kernels/convolve/march.cl, which serves the direct and separable methods.
namespace faltung::convolution::gpu {

/// How an executor's `TapStack` holds each kernel.
enum class TapForm {
  whole,
  lines,  ///< The factors along x, y and z, one after another, less those of one tap.
};

/// Images whose channels share a kernel come one by one.
[[nodiscard]] inline std::int64_t items_at_once(const Problem& problem) {
  return problem.channels > 1 && problem.kernels == 1 ? problem.channels : problem.batch;
}

/// The length of marches along `axis` whose groups just fill so many `slots`, but at most `longest`. A group
/// takes `channels` items, and `step` outputs along the other axes.
[[nodiscard]] std::int64_t march_length(const Problem& problem, Triple step, Axis axis, std::int64_t slots,
                                        std::int64_t channels, std::int64_t longest);

/// None if the kernel is too large for a thread's registers.
[[nodiscard]] std::vector<Recipe> march_recipes(const Problem& problem, TapForm form, const Device& device);

[[nodiscard]] inline bool is_march(const Parameters& parameters) { return parameters.contains("waves"); }

[[nodiscard]] std::unique_ptr<Executor> build_march(const Problem& problem, TapForm form,
                                                    const Parameters& parameters, const Device& device);

/// The problem for which to make a `TapStack` of that form.
[[nodiscard]] Problem with_taps_as(TapForm form, Problem problem);

}  // namespace faltung::convolution::gpu
