#pragma once

#include "ops/masks/batch.hpp"
#include "ops/masks/reference_rule.hpp"

namespace faltung::masks {

/// Throws unless the options suit the operands. `is_binary` says that they are compared as masks.
void require_options(const CompareOptions& options, const MaskView& reference, const BatchAxes& axes,
                     bool is_binary);

/// Throws if a tolerance has a name that no score can have.
void require_tolerances(const CompareOptions& options, const BatchAxes& axes, bool is_binary);

/// Beside channels, `labels` chooses among those and does not cut the reference.
[[nodiscard]] Cut cut_of(const CompareOptions& options, const BatchAxes& axes);

}  // namespace faltung::masks
