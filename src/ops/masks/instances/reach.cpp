#include "ops/masks/instances/reach.hpp"

#include <algorithm>
#include <cstdlib>

namespace faltung::masks {
namespace {

/// A step moves along at most two axes. The `margin` is free along all three.
Reach reach_of(int steps, int margin, const Point& shape) {
  const auto furthest = [&](int axis) {
    return static_cast<int>(std::min<std::int64_t>(steps + margin, shape.at(axis) - 1));
  };
  const auto moves = [&](int offset) { return std::max(std::abs(offset) - margin, 0); };
  Reach reach;
  for (int z = -furthest(0); z <= furthest(0); ++z) {
    for (int y = -furthest(1); y <= furthest(1); ++y)
      reach.push_back({z, y, margin + std::min(steps, 2 * steps - moves(z) - moves(y))});
  }
  return reach;
}

}  // namespace

Reach dilated_reach(int steps, const Point& shape) { return reach_of(steps, 0, shape); }

Reach joining_reach(int steps, const Point& shape) {
  Reach reach = reach_of(2 * steps, 1, shape);
  // The middle row is the voxel's own. Without dilation, what touches there is one run already.
  reach.resize(reach.size() / 2 + (steps > 0 ? 1 : 0));
  return reach;
}

}  // namespace faltung::masks
