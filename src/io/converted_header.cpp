#include "io/converted_header.hpp"

#include <algorithm>

#include "io/units.hpp"

namespace faltung::io {
namespace {

/// `items` is empty, or has one for each axis.
template <class Items>
void permute(Items& items, std::span<const int> order) {
  if (items.empty()) return;
  const Items before = items;
  std::ranges::transform(order, items.begin(), [&](int axis) { return before[axis]; });
}

void move_along(ImageHeader& header, std::size_t axis, double samples) {
  const AxisScale scale = header.scale_of(axis);
  // Readers take a step that is not given for 1.
  const double distance = samples * (scale.step > 0 ? scale.step : 1);
  if (scale.start) header.scales[axis].start = *scale.start + distance;
  if (!header.pose || header.pose->directions.empty()) return;
  const double millimetres = distance * unit_factor(scale.unit, "mm").value_or(1);
  for (std::size_t part = 0; part < 3; ++part)
    header.pose->origin.at(part) += millimetres * header.pose->directions[axis].at(part);
}

}  // namespace

ImageHeader transposed(const ImageHeader& header, std::span<const int> order) {
  ImageHeader result = header;
  if (std::ranges::is_sorted(order)) return result;
  permute(result.shape, order);
  permute(result.axes, order);
  permute(result.scales, order);
  if (result.pose) permute(result.pose->directions, order);
  result.changes.order.assign(order.begin(), order.end());
  return result;
}

ImageHeader on_shifted_grid(ImageHeader header, const Shape& shape, const Shape& offset) {
  header.shape = shape;
  if (std::ranges::count(offset, 0) == std::ssize(offset)) return header;
  header.changes.offset = offset;
  for (std::size_t axis = 0; axis < offset.size(); ++axis) {
    if (offset[axis] != 0) move_along(header, axis, static_cast<double>(offset[axis]));
  }
  return header;
}

void note_new_values(ImageHeader& header) {
  header.changes.values = true;
  header.value_step = 0;
}

void drop_unit_of_values(ImageHeader& header) {
  note_new_values(header);
  header.changes.unit = true;
  header.value_unit.clear();
}

}  // namespace faltung::io
