#pragma once

/// The library's alignment of grids, in the terms of files.

#include "compare/label_file.hpp"
#include "faltung/grids.hpp"

namespace faltung::cli {

/// For each of the reference's three axes, fastest first, the prediction's axis that runs along it.
struct Alignment {
  std::array<std::size_t, 3> axes{0, 1, 2};
  std::array<bool, 3> is_flipped{};
  bool is_by_header = false;

  /// "by index", "as stored" or "reoriented".
  [[nodiscard]] std::string_view name() const;
};

/// Refuses grids that differ, and shows how. Files that do not both give a position are aligned by index.
[[nodiscard]] Alignment align(const LabelLayout& prediction, const LabelLayout& reference,
                              const AlignOptions& options);

/// A `LabelVolume`'s voxels along the reference's axes, of which it keeps the fastest `spatial_rank`.
[[nodiscard]] ConstView aligned(const ConstView& voxels, const Alignment& alignment,
                                std::size_t spatial_rank);

/// Of the grid's own axes, slowest first.
[[nodiscard]] std::vector<double> spacing_of(const io::Grid& grid);

}  // namespace faltung::cli
