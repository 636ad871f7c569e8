#pragma once

#include <string>

#include "core/world_vectors.hpp"
#include "faltung/grids.hpp"

namespace faltung::masks {

/// In voxels, how far the corners of two grids that match may be apart.
constexpr double grid_tolerance = 0.01;

/// For each of a frame's axes, the one of another that runs along it.
struct Turn {
  std::array<std::size_t, 3> axes{0, 1, 2};
  std::array<bool, 3> is_flipped{};
};

/// A grid on three axes. The first ones, which the image may lack, have length 1 and are at right angles.
struct Frame {
  /// Without `is_placed`, it lies along the world's axes from their origin.
  Frame(const VoxelGrid& grid, bool is_placed);

  [[nodiscard]] world::Vector step(std::size_t axis) const {
    return world::scaled(directions.at(axis), spacing.at(axis));
  }
  [[nodiscard]] double voxel_volume() const { return world::dot(world::cross(step(0), step(1)), step(2)); }
  /// The largest cosine between two axes that are longer than 1.
  [[nodiscard]] double shear() const;
  [[nodiscard]] Frame turned(const Turn& turn) const;

  std::array<std::int64_t, 3> extents{1, 1, 1};
  std::array<double, 3> spacing{1, 1, 1};
  std::array<world::Vector, 3> directions{{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}};
  world::Vector origin{};
};

/// The flips and the order that make the axes most nearly parallel. Those of length 1 have no say.
[[nodiscard]] Turn closest_turn(const Frame& frame, const Frame& reference);

/// The furthest that a corner lies from the reference's, in voxels along an axis of the reference.
[[nodiscard]] double mismatch(const Frame& frame, const Frame& reference);

/// In words, with the spacings of the last `rank` axes.
[[nodiscard]] std::string difference(const Frame& frame, const Frame& reference, std::size_t rank);

}  // namespace faltung::masks
