#pragma once

/// What a writer asks before it passes on a field of the input's header.

#include <algorithm>

#include "io/medical/grid.hpp"

namespace faltung::io {

/// Whether each number still means what it did, as a label or a test statistic does. A new type does no harm.
[[nodiscard]] inline bool keeps_meaning(const Changes& changes) {
  return !changes.unit && changes.filtered.empty();
}

[[nodiscard]] inline bool is_transposed(const Changes& changes) {
  return !std::ranges::is_sorted(changes.order);
}

[[nodiscard]] inline bool is_filtered(const Changes& changes, int axis) {
  return std::ranges::count(changes.filtered, axis) > 0;
}

/// ITK copies the header of a NIfTI file that it has read into the user's fields of other formats.
[[nodiscard]] inline bool is_stale_copy(std::string_view key, const Changes& changes) {
  constexpr std::array starts{"dim[",     "dim_info", "pixdim[", "qfac",         "qoffset_",
                              "quatern_", "srow_",    "cal_m",   "ITK_original_"};
  return (changes.values || is_transposed(changes)) &&
         std::ranges::any_of(starts, [key](const char* start) { return key.starts_with(start); });
}

/// The input's axis that has become `axis`.
[[nodiscard]] inline int former_axis(const Changes& changes, int axis) {
  return changes.order.empty() ? axis : changes.order[axis];
}

/// For each axis of the grid, which of the input's x, y and z it was.
[[nodiscard]] inline std::array<std::size_t, 3> former_places(const ImageHeader& header, const Grid& grid) {
  std::array<std::size_t, 3> places{0, 1, 2};
  for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
    places.at(axis) = std::ranges::count_if(grid.image_axes, [&](int other) {
      return former_axis(header.changes, other) > former_axis(header.changes, grid.image_axes[axis]);
    });
  }
  return places;
}

}  // namespace faltung::io
