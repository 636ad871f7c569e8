#include "compare/alignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numbers>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

using io::Grid;
using io::Placement;
using io::WorldVector;

constexpr std::string_view way_out = "resample it, or give --ignore-geometry to compare by index";

Grid reoriented(const Grid& grid, const Alignment& alignment) {
  Grid result = grid;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t from = alignment.axes.at(axis);
    const bool is_flipped = alignment.is_flipped.at(axis);
    result.extents.at(axis) = grid.extents.at(from);
    result.spacing.at(axis) = grid.spacing.at(from);
    result.directions.at(axis) = io::scaled(grid.directions.at(from), is_flipped ? -1 : 1);
    if (is_flipped)
      result.origin =
          io::moved(result.origin, grid.step(from), static_cast<double>(grid.extents.at(from) - 1));
  }
  return result;
}

WorldVector corner_of(const Grid& grid, unsigned corner) {
  WorldVector point = grid.origin;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if ((corner >> axis & 1) != 0)
      point = io::moved(point, grid.step(axis), static_cast<double>(grid.extents.at(axis) - 1));
  }
  return point;
}

double voxel_volume(const Grid& grid) { return io::dot(io::cross(grid.step(0), grid.step(1)), grid.step(2)); }

/// The furthest that a corner of `grid` lies from the reference's, in voxels along an axis of the reference.
double mismatch(const Grid& grid, const Grid& reference) {
  double furthest = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const WorldVector offset = io::moved(corner_of(grid, corner), corner_of(reference, corner), -1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const WorldVector normal = io::cross(reference.step((axis + 1) % 3), reference.step((axis + 2) % 3));
      furthest = std::max(furthest, std::abs(io::dot(offset, normal) / voxel_volume(reference)));
    }
  }
  return furthest;
}

/// The flips and the order that make the axes most nearly parallel. Those of length 1 have no say.
Alignment closest_alignment(const Grid& prediction, const Grid& reference) {
  Alignment best;
  double best_agreement = -1;
  Alignment trial{.is_by_header = true};
  do {
    double agreement = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t from = trial.axes.at(axis);
      const bool are_long = prediction.extents.at(from) > 1 && reference.extents.at(axis) > 1;
      const double cosine =
          are_long ? io::dot(prediction.directions.at(from), reference.directions.at(axis)) : 0;
      trial.is_flipped.at(axis) = cosine < 0;
      agreement += std::abs(cosine) + (prediction.extents.at(from) == reference.extents.at(axis) ? 1e-3 : 0);
    }
    if (agreement > best_agreement) std::tie(best, best_agreement) = std::pair(trial, agreement);
  } while (std::ranges::next_permutation(trial.axes).found);
  return best;
}

void require_volume(const LabelLayout& layout) {
  if (!std::isnormal(voxel_volume(layout.grid)) || !std::isfinite(io::length_of(layout.grid.origin)))
    reject("{}: the header's voxels have no size or no finite position; repair it, or give --ignore-geometry",
           layout.file);
}

std::string describe(const LabelLayout& layout) {
  std::string shape = to_string(layout.shape());
  if (layout.grid.placement == Placement::nothing) return shape;
  return fmt::format("{} voxels of {:.6g} mm", shape, fmt::join(spacing_of(layout.grid), " x "));
}

/// `grid` has been reoriented.
std::string describe_difference(const Grid& grid, const Grid& reference) {
  std::vector<std::string> parts;
  double turn = 0;
  bool is_stretched = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto length = static_cast<double>(reference.extents.at(axis) - 1);
    const WorldVector& direction = grid.directions.at(axis);
    const WorldVector& wanted = reference.directions.at(axis);
    const double angle = std::atan2(io::length_of(io::cross(direction, wanted)), io::dot(direction, wanted));
    if (angle * length > grid_tolerance / 10) turn = std::max(turn, angle);
    is_stretched |=
        std::abs(grid.spacing.at(axis) / reference.spacing.at(axis) - 1) * length > grid_tolerance / 10;
  }
  if (is_stretched)
    parts.push_back(fmt::format("its spacing is {:.6g} mm, not {:.6g}", fmt::join(spacing_of(grid), " x "),
                                fmt::join(spacing_of(reference), " x ")));
  if (turn > 0)
    parts.push_back(fmt::format("its axes are turned by {:.3g} degrees", turn * 180 / std::numbers::pi));
  if (const WorldVector offset = io::moved(grid.origin, reference.origin, -1); offset != WorldVector{})
    parts.push_back(fmt::format("its origin is {:.4g} mm away, by ({:.4g}) in RAS", io::length_of(offset),
                                fmt::join(offset, ", ")));
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// For a file that gives its spacing alone.
Grid unplaced(Grid grid) {
  grid.origin = {};
  grid.directions = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  return grid;
}

}  // namespace

std::string_view Alignment::name() const {
  if (!is_by_header) return "by index";
  return std::ranges::is_sorted(axes) && is_flipped == std::array<bool, 3>{} ? "as stored" : "reoriented";
}

Alignment align(const LabelLayout& prediction, const LabelLayout& reference, bool ignore_geometry) {
  const Placement known =
      ignore_geometry ? Placement::nothing : std::min(prediction.grid.placement, reference.grid.placement);
  for (const LabelLayout* layout : {&prediction, &reference}) {
    if (!ignore_geometry && layout->grid.placement == Placement::position) require_volume(*layout);
  }
  const Alignment alignment =
      known == Placement::position ? closest_alignment(prediction.grid, reference.grid) : Alignment{};
  Grid grid = reoriented(prediction.grid, alignment);
  if (grid.extents != reference.grid.extents || prediction.layers != reference.layers) {
    const bool is_shuffled = prediction.layers == reference.layers &&
                             std::ranges::is_permutation(grid.extents, reference.grid.extents);
    const std::string_view advice = !is_shuffled ? "resample one to the other's grid"
                                    : alignment.is_by_header
                                        ? "by their headers, the long and short axes point different ways"
                                        : "the axes are compared by index, slowest first, so transpose one";
    reject("{} is {}, but {} is {}; {}", prediction.file, describe(prediction), reference.file,
           describe(reference), advice);
  }
  if (known == Placement::nothing) return alignment;
  const Grid wanted = known == Placement::spacing ? unplaced(reference.grid) : reference.grid;
  if (known == Placement::spacing) grid = unplaced(grid);
  grid.image_axes = wanted.image_axes;
  if (const double voxels = mismatch(grid, wanted); voxels > grid_tolerance) {
    reject("{} is not on the grid of {}: {}; corners are up to {:.3g} voxels apart, and the limit is {}; {}",
           prediction.file, reference.file, describe_difference(grid, wanted), voxels, grid_tolerance,
           way_out);
  }
  return alignment;
}

ConstView aligned(const ConstView& voxels, const Alignment& alignment, std::size_t spatial_rank) {
  Address first = voxels.address();
  Shape shape(voxels.shape().begin(), voxels.shape().end() - 3);
  Strides strides(voxels.strides().begin(), voxels.strides().end() - 3);
  for (std::size_t axis = spatial_rank; axis-- > 0;) {
    const std::size_t from = voxels.rank() - 1 - alignment.axes.at(axis);
    shape.push_back(voxels.shape()[from]);
    strides.push_back(voxels.strides()[from]);
    if (!alignment.is_flipped.at(axis)) continue;
    first.offset += (shape.back() - 1) * strides.back();
    strides.back() = -strides.back();
  }
  return {first, voxels.type(), shape, strides};
}

std::vector<double> spacing_of(const Grid& grid) {
  std::vector<double> spacing;
  // A step's length has rounding errors, which must not push a distance of 2 mm past a tolerance of 2 mm.
  for (std::size_t axis = grid.rank(); axis-- > 0;)
    spacing.push_back(io::parse_number<double>(fmt::format("{:.12g}", grid.spacing.at(axis))).value_or(0));
  return spacing;
}

}  // namespace faltung::cli
