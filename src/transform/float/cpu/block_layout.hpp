#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "faltung/element_type.hpp"

namespace faltung::floating {

/// The lanes of the vectors that transform float32 or float64.
[[nodiscard]] std::int64_t transform_lanes(ElementType type);

/// The radices of the passes over a length, outermost first. The length has no prime factor above 5.
[[nodiscard]] std::vector<int> radices_of(std::int64_t length);

/// Whether a positive length has no prime factor above 5.
[[nodiscard]] bool is_smooth(std::int64_t length);

/// One pass along one axis. It splits each block of `radix * leg` elements into `radix` independent ones.
struct BlockStage {
  int radix;
  std::int64_t leg;
  std::int64_t stride;  ///< Elements between neighbours along the axis.
};

/// How a complex block of up to three axes is transformed, and how it lies in memory.
///
/// The block is in C order, cut into leaves that fit the first-level cache. A leaf holds its real parts and
/// then its imaginary parts, and some padding that keeps the legs of a butterfly out of one cache set.
struct BlockLayout {
  /// Each length is smooth and the last is whole vectors. If `transforms_x` is false, columns stay apart.
  BlockLayout(const std::array<std::int64_t, 3>& block_shape, bool transform_x, ElementType type);

  std::array<std::int64_t, 3> shape;
  bool transforms_x;
  std::int64_t lanes;
  std::vector<BlockStage> stages;  ///< Without the last one along x, which runs across the lanes.
  std::size_t outer_stages = 0;    ///< The first stages, whose legs lie in different leaves.

  std::array<std::int64_t, 3> leaf_shape;
  std::int64_t leaf_size = 0;
  std::int64_t padded_leaf_size = 0;  ///< Whole squares of vectors.
  std::int64_t leaves = 1;
  std::int64_t imaginary = 0;  ///< Elements from a real part to its imaginary part.
  std::int64_t leaf_pitch = 0;

  /// Real numbers in a block's memory.
  [[nodiscard]] std::int64_t elements() const { return leaves * leaf_pitch; }
};

}  // namespace faltung::floating
