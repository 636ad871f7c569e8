#include "io/tiff/movement.hpp"

#include <algorithm>

#include "core/layout.hpp"

namespace faltung::io::tiff {
namespace {

/// Negative for an axis that the result has gained in front.
int source_axis(const ImageHeader& result, const TiffMetadata& source, int axis) {
  if (axis < 0) return -1;
  if (!result.changes.order.empty()) return result.changes.order[axis];
  return axis - static_cast<int>(std::ssize(result.shape) - std::ssize(source.shape));
}

Movement::Plane plane_of(const ImageHeader& result, const TiffMetadata& source) {
  const PageAxes was = page_axes_of(source.shape, source.axes);
  const PageAxes now = page_axes_of(result.shape, result.axes);
  const std::pair axes{source_axis(result, source, now.rows), source_axis(result, source, now.columns)};
  if (axes == std::pair{was.rows, was.columns}) return Movement::Plane::kept;
  return axes == std::pair{was.columns, was.rows} ? Movement::Plane::turned : Movement::Plane::replaced;
}

}  // namespace

PageAxes page_axes_of(const Shape& shape, std::string_view axes) {
  const int last = static_cast<int>(shape.size()) - 1;
  const auto outer = [](int first) { return static_cast<std::size_t>(std::max(first, 0)); };
  if (axes.ends_with('S')) return {std::max(last - 2, -1), last - 1, last, outer(last - 2)};
  if (axes.ends_with("SYX")) return {last - 1, last, last - 2, outer(last - 2)};
  return {std::max(last - 1, -1), last, -1, outer(last - 1)};
}

std::int64_t page_count(const Shape& shape, std::string_view axes) {
  return element_count(std::span(shape).first(page_axes_of(shape, axes).outer));
}

std::int64_t extent_of(const ImageHeader& header, char name) {
  const std::size_t axis = header.axes.find(name);
  return axis == std::string::npos ? 1 : header.shape[axis];
}

std::int64_t offset_of(const ImageHeader& header, char name) {
  const std::size_t axis = header.axes.find(name);
  return axis == std::string::npos ? 0 : header.offset_along(axis);
}

AxisScale scale_of(const ImageHeader& header, char name) {
  const std::size_t axis = header.axes.find(name);
  return axis == std::string::npos ? AxisScale{} : header.scale_of(axis);
}

const TiffMetadata* metadata_of(const ImageHeader& header) {
  return std::any_cast<TiffMetadata>(&header.metadata);
}

Movement movement_of(const ImageHeader& result) {
  const TiffMetadata* const source = metadata_of(result);
  if (source == nullptr) return {};
  const Changes& changes = result.changes;
  Movement movement{plane_of(result, *source)};
  const PageAxes axes = page_axes_of(result.shape, result.axes);
  if (axes.columns >= 0) movement.columns = static_cast<double>(result.offset_along(axes.columns));
  if (axes.rows >= 0) movement.rows = static_cast<double>(result.offset_along(axes.rows));
  if (movement.plane == Movement::Plane::turned) std::swap(movement.columns, movement.rows);
  movement.keeps_grid = result.shape == source->shape && std::ranges::is_sorted(changes.order) &&
                        std::ranges::count(changes.offset, 0) == std::ssize(changes.offset);
  movement.keeps_numbers = !changes.values && !changes.unit && result.map == source->map;
  const bool keeps_type = result.type == source->type ||
                          (source->type == ElementType::boolean && result.type == ElementType::uint8);
  movement.keeps_samples = movement.keeps_grid && movement.keeps_numbers && keeps_type;
  return movement;
}

std::optional<std::int64_t> source_page(const ImageHeader& result, std::int64_t page) {
  const TiffMetadata* const source = metadata_of(result);
  if (source == nullptr) return {};
  const std::size_t outer = page_axes_of(source->shape, source->axes).outer;
  if (outer != page_axes_of(result.shape, result.axes).outer || source->shape.size() != result.shape.size())
    return {};
  Shape index(outer);
  for (std::size_t axis = outer; axis-- > 0; page /= result.shape[axis]) {
    const auto old_axis = static_cast<std::size_t>(source_axis(result, *source, static_cast<int>(axis)));
    if (old_axis >= outer) return {};
    index[old_axis] = page % result.shape[axis] + result.offset_along(axis);
  }
  std::int64_t found = 0;
  for (std::size_t axis = 0; axis < outer; ++axis) {
    if (index[axis] < 0 || index[axis] >= source->shape[axis]) return {};
    found = found * source->shape[axis] + index[axis];
  }
  return found;
}

}  // namespace faltung::io::tiff
