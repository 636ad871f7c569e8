#pragma once

#include <cstdint>

#include "runtime/device.hpp"
#include "transform/float/cpu/lines.hpp"

namespace faltung::floating {

enum class AxisMethod {
  bundled,  ///< One sweep, with a line in each lane.
  split,    ///< Each line is a matrix, and takes two sweeps.
  chirp,    ///< Bluestein's method, a line at a time.
};

/// How the lines along one axis are transformed.
struct AxisPlan {
  LineProblem problem;
  AxisMethod method;
  /// If split, the length of the sweep next to the samples. For a chirp, the length of the convolution.
  std::int64_t size;
  double seconds;          ///< On one thread.
  std::int64_t jobs;       ///< The most threads that can share the work.
  double traffic_seconds;  ///< The part of `seconds` that waits for memory.
};

/// The method with the least estimated time. `are_columns` says that neighbouring lines usually lie side by
/// side.
[[nodiscard]] AxisPlan plan_axis(const LineProblem& problem, bool are_columns, ElementType real_type,
                                 const Device& device);

/// The two sweeps of a split line: the one that reads or writes samples, and the one for frequencies.
[[nodiscard]] LineProblem sample_sweep(const LineProblem& problem, std::int64_t size);
[[nodiscard]] LineProblem frequency_sweep(const LineProblem& problem, std::int64_t size);

/// The complex numbers that a chirp's convolution takes and gives.
[[nodiscard]] std::int64_t chirp_inputs(const LineProblem& problem);
[[nodiscard]] std::int64_t chirp_outputs(const LineProblem& problem);

}  // namespace faltung::floating
