#pragma once

/// A tree of boxes over the patches of each surface, in which a point finds its nearest neighbour. It is
/// built on the host for every device. kernels/masks/parts/patch.cl has the same structures.

#include <memory>
#include <span>

#include "ops/masks/surface_grid.hpp"

namespace faltung::masks {

struct PatchHead {
  std::uint32_t surface;
  std::uint32_t block;  ///< Numbered in C order.
  std::uint32_t
      occupied;  ///< A byte for each of z, y and x, from the lowest, with a bit for each place in use.
  std::uint32_t points;  ///< A patch without any is passed over.
};

/// The first child follows its parent.
struct PatchNode {
  std::array<std::int32_t, 3> low, high;  ///< Both belong to the box.
  std::uint32_t second_child;             ///< 0 in a leaf.
  std::uint32_t patch;  ///< Of a leaf. Any other node has the number of points under its first child here.
};

class PatchTrees {
 public:
  struct Leaf {
    std::uint64_t key;  ///< The surface, then the block's place on a Z-order curve.
    std::uint32_t patch;
    std::uint32_t node;
  };

  /// The bytes of the trees over so many patches.
  [[nodiscard]] static std::int64_t bytes_for(std::span<const PatchHead> heads) {
    return std::ssize(heads) * std::int64_t{2 * sizeof(PatchNode) + sizeof(Leaf)};
  }

  /// They are built in `memory`.
  PatchTrees(std::span<const PatchHead> heads, const SurfaceGrid& grid, std::int64_t surfaces,
             std::shared_ptr<void> memory);

  [[nodiscard]] std::span<const PatchNode> nodes() const { return nodes_; }
  /// Ascending by key.
  [[nodiscard]] std::span<const Leaf> leaves_of(std::int64_t surface) const {
    return leaves_.subspan(starts_[surface], starts_[surface + 1] - starts_[surface]);
  }
  [[nodiscard]] std::uint32_t root_of(std::int64_t surface) const { return 2 * starts_[surface]; }
  [[nodiscard]] std::uint32_t points_of(std::int64_t surface) const { return points_[surface]; }
  [[nodiscard]] bool has_partner(std::int64_t surface) const { return !leaves_of(surface ^ 1).empty(); }

  /// The leaf of the other surface in the same block, or null.
  [[nodiscard]] const Leaf* partner_of(const Leaf& leaf) const;

  /// Complete for the surfaces that have no partner, and empty for the others.
  [[nodiscard]] Samples start_samples() const;

 private:
  /// Returns the points under the node.
  std::uint64_t build(std::span<Leaf> leaves, std::uint32_t node, std::span<const PatchHead> heads,
                      const Point& blocks);

  int block_bits_ = 0;
  std::span<Leaf> leaves_;
  std::vector<std::uint32_t> points_;  ///< Of each surface.
  std::vector<std::uint32_t> starts_;  ///< Of each surface's leaves, and their end.
  std::shared_ptr<void> memory_;
  std::span<PatchNode> nodes_;
};

/// A tree splits by one bit of its keys at each level.
constexpr std::size_t deepest_tree = 36;

/// Throws if so many patches, or points of one surface, could not be numbered.
void require_few_enough(std::int64_t count);

}  // namespace faltung::masks
