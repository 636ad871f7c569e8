#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "faltung/masks.hpp"

namespace faltung {

struct ComponentOptions {
  /// Values of this or more are one mask. Without it, each label but 0 has components of its own.
  std::optional<double> threshold = {};
  std::string device = "auto";  ///< As for `CountOptions`.
};

struct Components {
  /// Of int32, beside the operand: 0 for the background, and else from 1 to `count`, in the order of each
  /// component's first voxel in C order. For a mask, `scipy.ndimage.label` gives the same.
  Array numbers;
  std::int64_t count = 0;
};

/// Voxels of one label are connected if they share a face, an edge or a corner. The operand has up to three
/// axes and under 2^31 voxels, and the rules of `faltung/masks.hpp` apply to it.
[[nodiscard]] Components label_components(const MaskView& labels, const ComponentOptions& options = {},
                                          Stream stream = {});

}  // namespace faltung
