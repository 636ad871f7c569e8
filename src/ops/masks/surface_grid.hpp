#pragma once

/// Surfaces are kept as patches: the points of one surface in one block of the grid. So the cost of distances
/// follows the surfaces, however far their stray voxels lie apart.

#include <array>
#include <cstdint>
#include <vector>

#include "faltung/view.hpp"

namespace faltung::masks {

/// Along z, y and x. An array of fewer axes has the last ones.
using Point = std::array<std::int64_t, 3>;
using Spacing = std::array<double, 3>;

constexpr int block_side = 8;
/// Of a block with the voxels around it.
constexpr int halo_side = block_side + 2;

/// Where the points of surfaces lie. An array of fewer than three axes goes on unchanged along the others,
/// and so has no faces there.
struct SurfaceGrid {
  /// Axes of length 1 are dropped.
  SurfaceGrid(const Shape& shape, const Spacing& spacing, bool has_elements);

  [[nodiscard]] bool has_axis(std::size_t axis) const { return axis + rank >= 3; }
  [[nodiscard]] std::int64_t block_count() const { return blocks[0] * blocks[1] * blocks[2]; }
  [[nodiscard]] double square_of(const Point& offset) const {
    const auto along = [&](std::size_t axis) { return static_cast<double>(offset[axis]) * spacing[axis]; };
    return along(0) * along(0) + along(1) * along(1) + along(2) * along(2);
  }

  Point shape{1, 1, 1};
  Spacing spacing{1, 1, 1};
  std::size_t rank = 0;
  /// Then point p is the corner between the voxels p - 1 and p, and otherwise voxel p.
  bool has_elements;
  Point blocks{};
  /// Of an element, in proportion to its area. Bit 4z + 2y + x of the index says whether that voxel around
  /// the corner is in the mask. They are whole, so that their sums are the same in any order.
  std::array<std::uint32_t, 256> weights{};
};

/// Masks that share no label, and so are found in one pass. Surface 2i is the prediction's of structure i,
/// and 2i + 1 the reference's.
struct Layer {
  struct Member {
    std::int64_t label;
    std::int64_t surface;
  };

  std::array<std::vector<Member>, 2> members;  ///< Of the prediction and the reference, ascending by label.
  std::int64_t surfaces = 0;
};

/// Points of a surface that are equally far from the other one.
struct Sample {
  double square;  ///< Of the distance. It is infinite if the other surface is empty.
  std::uint64_t weight;
};

/// For each surface of a layer, in any order.
using Samples = std::vector<std::vector<Sample>>;

}  // namespace faltung::masks
