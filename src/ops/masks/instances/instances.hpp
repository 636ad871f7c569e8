#pragma once

#include <span>

#include "faltung/compare.hpp"
#include "ops/masks/engine.hpp"

namespace faltung::masks {

/// Throws unless the options that concern instances suit the operands.
void require_instance_options(const CompareOptions& options, const Shape& shape, bool is_binary);

/// Of a score that has no voxels.
[[nodiscard]] InstanceScores no_instances(const CompareOptions& options);

/// Gives instance scores to those that have voxels. `matrix` is the engine's.
void score_instances(Engine& engine, const ConfusionMatrix& matrix, std::span<Score> scores,
                     const Spacing& spacing, const CompareOptions& options,
                     const std::function<bool(double)>& on_progress);

}  // namespace faltung::masks
