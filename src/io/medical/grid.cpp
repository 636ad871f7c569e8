#include "io/medical/grid.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/tiff/metadata.hpp"
#include "io/tiff/pixel_size.hpp"

namespace faltung::io {
namespace {

bool is_zero(const WorldVector& vector) { return vector == WorldVector{}; }

WorldVector perpendicular_to(const WorldVector& first, const WorldVector& second) {
  if (!is_zero(first) && !is_zero(second)) return axis_of_step(cross(first, second)).direction;
  const WorldVector& known = is_zero(first) ? second : first;
  WorldVector least{};
  least.at(std::ranges::min_element(known, {}, [](double part) { return std::abs(part); }) - known.begin()) =
      1;
  return axis_of_step(moved(least, known, -dot(least, known))).direction;
}

void complete(Grid& grid) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (grid.extents.at(axis) > 1 || !is_zero(grid.directions.at(axis))) continue;
    grid.directions.at(axis) =
        perpendicular_to(grid.directions.at((axis + 1) % 3), grid.directions.at((axis + 2) % 3));
    if (!std::isnormal(grid.spacing.at(axis))) grid.spacing.at(axis) = 1;
  }
}

void place(Grid& grid, const ImageHeader& header, const MedicalMetadata& metadata) {
  grid.placement = metadata.placement;
  grid.origin = metadata.origin;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis >= grid.rank() && grid.rank() != 2) break;
    const MedicalMetadata::Axis& known =
        axis < grid.rank() ? metadata.axes[grid.image_axes[axis]] : metadata.across;
    grid.spacing.at(axis) = known.spacing;
    grid.directions.at(axis) = known.direction;
    if (axis < grid.rank())
      grid.origin = moved(grid.origin, grid.step(axis),
                          static_cast<double>(header.offset_along(grid.image_axes[axis])));
  }
  if (const std::size_t time = header.axes.rfind('T'); time != std::string::npos)
    grid.time_step = metadata.axes[time].spacing;
}

}  // namespace

MedicalMetadata::Axis axis_of_step(const WorldVector& step) {
  const double length = length_of(step);
  if (!std::isnormal(length)) return {0, {}};
  return {length, {step[0] / length, step[1] / length, step[2] / length}};
}

std::optional<double> millimetres_in(std::string_view unit) {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>({{"m", 1e3},
                                                                             {"meter", 1e3},
                                                                             {"metre", 1e3},
                                                                             {"cm", 10},
                                                                             {"centimeter", 10},
                                                                             {"centimetre", 10},
                                                                             {"mm", 1},
                                                                             {"millimeter", 1},
                                                                             {"millimetre", 1},
                                                                             {"um", 1e-3},
                                                                             {"\u00b5m", 1e-3},
                                                                             {"\u03bcm", 1e-3},
                                                                             {"\\u00b5m", 1e-3},
                                                                             {"micron", 1e-3},
                                                                             {"micrometer", 1e-3},
                                                                             {"micrometre", 1e-3},
                                                                             {"nm", 1e-6},
                                                                             {"nanometer", 1e-6},
                                                                             {"nanometre", 1e-6}});
  std::string name = lower_case(trimmed(unit));
  if (name.size() > 3 && name.ends_with('s')) name.pop_back();
  for (const auto& [known, millimetres] : units) {
    if (name == known) return millimetres;
  }
  return {};
}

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
  if (const auto* medical = std::any_cast<MedicalMetadata>(&header.metadata)) place(grid, header, *medical);
  if (const auto* tiff = std::any_cast<TiffMetadata>(&header.metadata)) {
    grid.placement = Placement::spacing;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis)
      grid.spacing.at(axis) = tiff::pixel_size(*tiff, header.axis_name(grid.image_axes[axis])).value_or(0);
    if (std::count(grid.spacing.begin(), grid.spacing.begin() + grid.rank(), 0) ==
        std::ssize(grid.image_axes))
      grid.placement = Placement::nothing;
  }
  complete(grid);
  const auto is_usable = [](double spacing) { return std::isnormal(spacing) && spacing > 0; };
  if (grid.placement == Placement::spacing && !std::ranges::all_of(grid.spacing, is_usable))
    grid.placement = Placement::nothing;
  if (grid.placement == Placement::nothing) grid.spacing = {1, 1, 1};
  return grid;
}

StoredOrder stored_order(const ImageHeader& header, const Grid& grid, std::size_t least_spatial,
                         std::string_view format) {
  StoredOrder order;
  Shape later;
  for (int axis = static_cast<int>(header.shape.size()); axis-- > 0;) {
    if (std::ranges::count(grid.image_axes, axis) > 0) continue;
    if (grid.rank() == 0 || axis < grid.image_axes.back()) {
      later.push_back(header.shape[axis]);
    } else if (axis + 1 == std::ssize(header.shape) && header.axis_name(axis) != 'T') {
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
