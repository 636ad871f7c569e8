#pragma once

#include <optional>
#include <vector>

#include "ops/fft/gpu/pass.hpp"
#include "ops/fft/solver.hpp"

namespace faltung::fourier::gpu {

/// The passes of a transform, in order; none if the device's groups are too small for the style.
///
/// Rows are lines whose points are neighbours in memory, and all others are columns. The style gives the
/// `row_values` and `column_values` in a thread, and the fewest `column_lines` side by side in a group: a
/// longer column takes several passes. All three are for float32, and float64 takes half as many.
///
/// With `fused_lines`, which stands for `column_lines` in them, passes share their launches in pairs where
/// they can. There is no schedule if none can.
[[nodiscard]] std::optional<std::vector<AxisPass>> schedule(const Problem& problem, const Parameters& style,
                                                            const Device& device);

/// As many as fill a group of the usual size, or `least` if that is more.
[[nodiscard]] std::int64_t lines_of_group(const AxisPass& pass, std::int64_t line_threads,
                                          std::int64_t least);

[[nodiscard]] std::int64_t spectrum_bytes(const Problem& problem);

/// The most complex values that the style gives a thread of this pass.
[[nodiscard]] std::int64_t thread_values(const AxisPass& pass, const Problem& problem,
                                         const Parameters& style);

/// The complex array that one side of a pass refers to, if that is in scratch memory.
[[nodiscard]] Shape scratch_shape(const Problem& problem, const AxisPass& pass, Place place);

/// How many lines a pass transforms.
[[nodiscard]] std::int64_t line_count(const Problem& problem, const AxisPass& pass);

}  // namespace faltung::fourier::gpu
