#pragma once

/// One-hot pictures have the shape of volumes. Only their values give them away.

#include "ops/masks/engine.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks {

/// Whether the lines along the axis that are not ignored each add up to 1. Others show within a few lines.
[[nodiscard]] bool is_one_hot_along(const ConstView& values, int axis, std::optional<std::int64_t> ignore,
                                    const Device& device = cpu_device(), Stream stream = {});

/// For a pair with three axes behind those of its batch, whose axis i is the caller's `order[i]`. `share` is
/// that of the reference's voxels that are not 0, if a count has told.
void refuse_one_hot_batch(const Site& site, std::span<const int> order, std::optional<double> share);

}  // namespace faltung::masks
