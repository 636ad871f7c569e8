#pragma once

#include "ops/masks/engine.hpp"
#include "ops/masks/patch_trees.hpp"

namespace faltung::masks::cpu {

/// A bit for each voxel of a block and its halo, by rows along x.
using HaloRows = std::array<std::uint16_t, std::size_t{halo_side} * halo_side>;

/// A bit for each point of a block, by rows along x.
using PatchRows = std::array<std::uint8_t, std::size_t{block_side} * block_side>;

struct Patches {
  std::vector<PatchHead> heads;
  std::vector<PatchRows> points;
  std::vector<HaloRows> masks;  ///< Only for a grid of elements, whose weights depend on them.
};

[[nodiscard]] Patches find_patches(const Pair& pair, const Layer& layer, const SurfaceGrid& grid);

/// The index of an element's weight.
[[nodiscard]] inline unsigned corners_around(const HaloRows& mask, int z, int y, int x) {
  const auto two_at = [&](int row) { return mask[z * halo_side + y + row] >> x & 3U; };
  return two_at(0) | two_at(1) << 2 | two_at(halo_side) << 4 | two_at(halo_side + 1) << 6;
}

}  // namespace faltung::masks::cpu
