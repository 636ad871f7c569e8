#pragma once

#include <string>

#include "ops/masks/engine.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::masks {

/// What the caller said of how the reference becomes a mask. The prediction's threshold is the pair's.
struct Cut {
  std::optional<double> threshold;
  std::optional<std::vector<std::int64_t>> labels;
  bool has_channels = false;
};

/// Whether the operand is bool or packed.
[[nodiscard]] bool holds_only_truth(const MaskView& mask);

/// Whether image programs store a mask's true voxels so.
[[nodiscard]] constexpr bool is_white(std::int64_t label) { return label == 255 || label == 65535; }

[[nodiscard]] bool can_be_negative(ElementType type);

void require_cut(const Cut& cut, const MaskView& reference);

/// Two masks and their counts.
struct CountedMasks {
  Pair pair;
  ReferenceRule rule = ReferenceRule::mask;
  std::vector<Counts> counts = {};
  Buffer union_of_labels = {};  ///< Where the pair's reference lies, if it had to be made.
};

/// Finds the rule for the reference of a binary pair, and counts each of `items` equal runs.
[[nodiscard]] CountedMasks count_by_rule(const Site& site, const Cut& cut, std::int64_t items);

}  // namespace faltung::masks
