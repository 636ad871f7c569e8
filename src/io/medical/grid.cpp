#include "io/medical/grid.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "io/medical/vectors.hpp"
#include "io/units.hpp"

namespace faltung::io {
namespace {

bool is_zero(const WorldVector& vector) { return vector == WorldVector{}; }

void complete(Grid& grid) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (grid.extents.at(axis) > 1 || !is_zero(grid.directions.at(axis))) continue;
    grid.directions.at(axis) =
        perpendicular_to(grid.directions.at((axis + 1) % 3), grid.directions.at((axis + 2) % 3));
    if (!std::isnormal(grid.spacing.at(axis))) grid.spacing.at(axis) = 1;
  }
}

AxisScale length_along(const ImageHeader& header, int axis) {
  if (header.is_print_size) return {};
  return in_unit(header.scale_of(axis), "mm").value_or(AxisScale{});
}

void place_by_pose(Grid& grid, const ImageHeader& header, const Pose& pose) {
  grid.placement = Placement::position;
  grid.has_lengths = true;
  grid.origin = pose.origin;
  for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
    grid.spacing.at(axis) = length_along(header, grid.image_axes[axis]).step;
    grid.directions.at(axis) = pose.directions[grid.image_axes[axis]];
  }
  if (grid.rank() != 2) return;
  grid.spacing[2] = length_of(pose.across);
  grid.directions[2] = direction_of(pose.across);
}

/// Axes that are named X, Y and Z point that way in any order.
WorldVector direction_by_name(const Grid& grid, const ImageHeader& header, std::size_t axis) {
  const auto is_named = [&](int other) {
    const char name = header.axis_name(other);
    return name >= 'X' && name <= 'Z' && std::ranges::count(header.axes, name) == 1;
  };
  return default_direction(
      std::ranges::all_of(grid.image_axes, is_named) ? header.axis_name(grid.image_axes[axis]) - 'X' : axis);
}

void place_by_scales(Grid& grid, const ImageHeader& header) {
  bool has_start = false;
  bool lacks_step = false;
  for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
    const AxisScale scale = length_along(header, grid.image_axes[axis]);
    const bool has_step = std::isnormal(scale.step);
    grid.spacing.at(axis) = has_step ? scale.step : 1;
    grid.has_lengths |= has_step;
    lacks_step |= !has_step && grid.extents.at(axis) > 1;
    has_start |= scale.start.has_value();
  }
  if (!grid.has_lengths || lacks_step) return;
  grid.placement = has_start ? Placement::position : Placement::spacing;
  for (std::size_t axis = 0; axis < grid.rank() && has_start; ++axis) {
    grid.directions.at(axis) = direction_by_name(grid, header, axis);
    grid.origin = moved(grid.origin, grid.directions.at(axis),
                        length_along(header, grid.image_axes[axis]).start.value_or(0));
  }
}

}  // namespace

bool Grid::is_orthogonal(double tolerance) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (is_zero(directions.at(axis)) ||
        std::abs(dot(directions.at(axis), directions.at((axis + 1) % 3))) > tolerance)
      return false;
  }
  return true;
}

bool Grid::fits_in(std::size_t coordinates) const {
  for (std::size_t part = coordinates; part < 3 && placement == Placement::position; ++part) {
    const auto leaves = [part](const WorldVector& vector) { return vector.at(part) != 0; };
    if (leaves(origin) || std::any_of(directions.begin(), directions.begin() + rank(), leaves)) return false;
  }
  return true;
}

Grid grid_of(const ImageHeader& header) {
  Grid grid;
  const std::vector<int> spatial = header.spatial_axes();
  grid.image_axes.assign(spatial.rbegin(),
                         spatial.rbegin() + std::min<std::ptrdiff_t>(std::ssize(spatial), 3));
  for (std::size_t axis = 0; axis < grid.rank(); ++axis)
    grid.extents.at(axis) = header.shape[grid.image_axes[axis]];
  header.pose ? place_by_pose(grid, header, *header.pose) : place_by_scales(grid, header);
  complete(grid);
  return grid;
}

bool loses_pose(Format format, const ImageHeader& header) {
  if (!header.pose || (format != Format::fits && format != Format::png)) return false;
  ImageHeader kept{.shape = header.shape, .axes = header.axes, .scales = header.scales};
  // Neither says which axis is X.
  std::ranges::replace(kept.axes, 'X', 'Q');
  const auto [before, after] = std::pair{grid_of(header), grid_of(kept)};
  const auto differ = [](const WorldVector& a, const WorldVector& b) {
    return length_of(moved(a, b, -1)) > 1e-6;
  };
  for (std::size_t axis = 0; axis < before.rank(); ++axis) {
    if (differ(before.directions.at(axis), after.directions.at(axis))) return true;
  }
  return differ(before.origin, after.origin);
}

StoredOrder stored_order(const ImageHeader& header, const Grid& grid, std::size_t least_spatial,
                         std::string_view format) {
  StoredOrder order;
  Shape later;
  for (int axis = static_cast<int>(header.shape.size()); axis-- > 0;) {
    if (std::ranges::count(grid.image_axes, axis) > 0) continue;
    const bool is_vector = axis == vector_axis(header);
    if (!is_vector && (grid.rank() == 0 || axis < grid.image_axes.back())) {
      later.push_back(header.shape[axis]);
      const AxisScale scale = header.scale_of(axis);
      order.later_scales.push_back(scale.unit.empty() ? scale : in_unit(scale, "s").value_or(AxisScale{}));
    } else if (is_vector || (axis + 1 == std::ssize(header.shape) && header.axis_name(axis) != 'T' &&
                             header.shape[axis] > 1 && !vector_axis(header))) {
      order.channels = header.shape[axis];
    } else if (header.shape[axis] > 1) {
      reject(
          "{} holds time and channels before the spatial axes, not in the order {}; transpose them, or write "
          ".nrrd",
          format, header.axes);
    }
  }
  order.extents.assign(grid.extents.begin(),
                       grid.extents.begin() + (later.empty() ? std::max(grid.rank(), least_spatial) : 3));
  order.extents.insert(order.extents.end(), later.begin(), later.end());
  return order;
}

}  // namespace faltung::io
