#include "io/stack.hpp"

#include <cmath>

#include "core/element_traits.hpp"
#include "io/type_range.hpp"

namespace faltung::io {
namespace {

ElementType common_type(ElementType first, ElementType second) {
  using enum ElementType;
  for (const ElementType type : {first, second, int16, int32, int64, float32, float64, complex64}) {
    if (holds_all_of(type, first) && holds_all_of(type, second)) return type;
  }
  return is_complex(first) || is_complex(second) ? complex128 : float64;
}

/// NaN is a gap in any image.
std::optional<double> gap_number(const ImageHeader& image) {
  return image.nodata && std::isnan(*image.nodata) ? std::nullopt : image.nodata;
}

void keep_what_agrees(ImageHeader& stack, const ImageHeader& image) {
  const auto keep_if_equal = []<class Field>(Field& kept, const Field& other) {
    if (kept != other) kept = Field{};
  };
  stack.type = common_type(stack.type, image.type);
  if (image.nodata) stack.nodata = image.nodata;
  keep_if_equal(stack.axes, image.axes);
  keep_if_equal(stack.name, image.name);
  keep_if_equal(stack.pose, image.pose);
  keep_if_equal(stack.value_step, image.value_step);
  keep_if_equal(stack.value_unit, image.value_unit);
  keep_if_equal(stack.alpha, image.alpha);
  keep_if_equal(stack.is_vector, image.is_vector);
  keep_if_equal(stack.vector_frame, image.vector_frame);
  stack.is_print_size |= image.is_print_size;
  for (std::size_t axis = 0; axis < stack.scales.size(); ++axis) {
    AxisScale& kept = stack.scales[axis];
    AxisScale other = image.scale_of(axis);
    if (kept.start != other.start) kept.start = other.start = std::nullopt;
    keep_if_equal(kept, other);
  }
}

}  // namespace

void add_first_axis(ImageHeader& stack, std::int64_t length) {
  const auto prepend = [](auto& items, const auto& item) {
    if (!items.empty()) items.insert(items.begin(), item);
  };
  stack.axes = 'R' + (stack.axes.empty() ? std::string(stack.shape.size(), 'Q') : stack.axes);
  stack.shape.insert(stack.shape.begin(), length);
  prepend(stack.scales, AxisScale{});
  if (stack.pose) prepend(stack.pose->directions, WorldVector{});
  Changes& changes = stack.changes;
  for (int& axis : changes.order) ++axis;
  for (int& axis : changes.filtered) ++axis;
  prepend(changes.order, 0);
  prepend(changes.offset, 0);
}

std::optional<ImageHeader> stacked(std::span<const ImageHeader> images) {
  ImageHeader stack = images.front();
  for (const ImageHeader& image : images) {
    if (image.shape != stack.shape || gap_number(image) != gap_number(stack)) return {};
    keep_what_agrees(stack, image);
  }
  stack.metadata = {};
  add_first_axis(stack, std::ssize(images));
  return stack;
}

}  // namespace faltung::io
