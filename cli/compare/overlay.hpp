#pragma once

#include "compare/label_file.hpp"
#include "faltung/compare.hpp"

namespace faltung::cli {

/// A picture of the slice in which most voxels disagree.
struct Overlay {
  Array picture;  ///< Rows, columns and RGB.
  std::int64_t disagreements = 0;
  int axis = 0;  ///< Of the reference as a volume, slowest first.
  std::int64_t slice = 0;
};

/// The operands are aligned volumes of three axes, and `grid` is theirs.
[[nodiscard]] Overlay draw_overlay(const ConstView& prediction, const ConstView& reference,
                                   const io::Grid& grid, const CompareOptions& options,
                                   const std::vector<Score>& scores);

}  // namespace faltung::cli
