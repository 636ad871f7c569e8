#pragma once

/// 3D Slicer may crop a file to its segments. What it leaves out is background.

#include "io/medical/grid.hpp"

namespace faltung::cli {

/// A grid that holds another.
struct WiderGrid {
  io::Grid grid;
  std::array<std::int64_t, 3> start{};  ///< Of the other's first voxel, fastest axis first.
};

/// `grid`, continued as far as `other` reaches. Nothing unless the two are parts of one lattice.
[[nodiscard]] std::optional<WiderGrid> widened(const io::Grid& grid, const io::Grid& other);

}  // namespace faltung::cli
