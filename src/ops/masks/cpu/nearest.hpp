#pragma once

#include "ops/masks/cpu/patches.hpp"

namespace faltung::masks::cpu {

/// Points of one block, with room for a last whole vector.
struct PointList {
  static constexpr std::size_t capacity = std::size_t{block_side} * block_side * block_side + 32;
  using Line = std::array<double, capacity>;

  std::array<Line, 3> places;  ///< Along z, y and x.
  std::size_t size = 0;
};

/// Finds the squared distance from each query, all within `box`, to the nearest point under the node `root`.
void find_nearest(PointList& queries, const PatchNode& box, std::span<const PatchNode> nodes,
                  std::uint32_t root, std::span<const PatchRows> points, const Spacing& spacing,
                  PointList::Line& squares);

}  // namespace faltung::masks::cpu
