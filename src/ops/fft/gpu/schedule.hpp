#pragma once

#include <optional>
#include <vector>

#include "ops/fft/gpu/pass.hpp"
#include "ops/fft/solver.hpp"

namespace faltung::fourier::gpu {

/// The launches of a transform, in order; none if the device's groups are too small for the style.
///
/// Rows are lines whose points are neighbours in memory, and all others are columns. The style gives the
/// `row_values` and `column_values` in a thread, and the fewest `column_lines` side by side in a group: a
/// longer column takes several passes. All three are for float32, and float64 takes half as many.
[[nodiscard]] std::optional<std::vector<AxisPass>> schedule(const Problem& problem, const Parameters& style,
                                                            const Limits& limits);

/// The complex array that one side of a pass refers to, if that is in scratch memory.
[[nodiscard]] Shape scratch_shape(const Problem& problem, const AxisPass& pass, Place place);

/// How many lines a pass transforms.
[[nodiscard]] std::int64_t line_count(const Problem& problem, const AxisPass& pass);

}  // namespace faltung::fourier::gpu
