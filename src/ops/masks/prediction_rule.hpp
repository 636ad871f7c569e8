#pragma once

/// How a prediction is read if no threshold cuts it.

#include "faltung/compare.hpp"
#include "ops/masks/reference_rule.hpp"

namespace faltung::masks {

/// Whether each operand has one value besides 0, and the two are different ways to store truth. A lone 255
/// beside an empty operand is a label, unless the caller asked for label 1.
[[nodiscard]] bool are_masks(std::span<const ConfusionMatrix> matrices, const CompareOptions& options);

/// `count_by_rule`, which also refuses a prediction that seems to hold scores such as logits or bytes.
[[nodiscard]] CountedMasks count_as_masks(const Site& site, const Cut& cut, std::int64_t items);

}  // namespace faltung::masks
