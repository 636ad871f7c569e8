#include "compare/alignment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compare/option_names.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

VoxelGrid voxel_grid(const LabelLayout& layout) {
  const io::Grid& grid = layout.grid;
  VoxelGrid result{.shape = {}, .origin = grid.origin, .name = layout.file};
  for (std::size_t axis = grid.rank(); axis-- > 0;) {
    result.shape.push_back(grid.extents.at(axis));
    if (grid.placement != io::Placement::nothing) result.spacing.push_back(grid.spacing.at(axis));
    if (grid.placement == io::Placement::position) result.directions.push_back(grid.directions.at(axis));
  }
  return result;
}

/// Axes of length 1 that either file lacks take those that are left.
Alignment on_three_axes(const GridAlignment& found) {
  Alignment alignment{.is_by_header = found.is_by_position};
  for (std::size_t back = 0; back < found.axes.size(); ++back) {
    const std::size_t axis = found.axes.size() - 1 - back;
    if (found.axes[axis] < 0) continue;
    const auto from = static_cast<std::size_t>(found.prediction_rank - 1 - found.axes[axis]);
    std::swap(alignment.axes.at(back), *std::ranges::find(alignment.axes, from));
    alignment.is_flipped.at(back) = found.is_flipped[axis];
  }
  return alignment;
}

}  // namespace

std::string_view Alignment::name() const {
  if (!is_by_header) return "by index";
  return std::ranges::is_sorted(axes) && is_flipped == std::array<bool, 3>{} ? "as stored" : "reoriented";
}

Alignment align(const LabelLayout& prediction, const LabelLayout& reference, const AlignOptions& options) {
  if (prediction.layers != reference.layers) {
    reject("{} is {}, but {} is {}; they must have the same layers, channels or time points", prediction.file,
           to_string(prediction.shape()), reference.file, to_string(reference.shape()));
  }
  return on_three_axes(
      with_option_names([&] { return align_grids(voxel_grid(prediction), voxel_grid(reference), options); }));
}

ConstView aligned(const ConstView& voxels, const Alignment& alignment, std::size_t spatial_rank) {
  GridAlignment turn{.axes = {}, .is_flipped = {}, .spacing = {}, .prediction_rank = 3};
  for (std::size_t axis = spatial_rank; axis-- > 0;) {
    turn.axes.push_back(2 - static_cast<int>(alignment.axes.at(axis)));
    turn.is_flipped.push_back(alignment.is_flipped.at(axis));
  }
  return reoriented(voxels, turn);
}

std::vector<double> spacing_of(const io::Grid& grid) {
  std::vector<double> spacing;
  // A step's length has rounding errors, which must not push a distance of 2 mm past a tolerance of 2 mm.
  for (std::size_t axis = grid.rank(); axis-- > 0;)
    spacing.push_back(io::parse_number<double>(fmt::format("{:.12g}", grid.spacing.at(axis))).value_or(0));
  return spacing;
}

}  // namespace faltung::cli
