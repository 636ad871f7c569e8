#include "core/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace faltung {
namespace {

constexpr std::int64_t most_elements = power_of_two(56);

/// The bytes that a view touches when the axes whose stride is a multiple of `pitch` are left out.
ByteRange range_within_pitch(const ConstView& view, std::int64_t pitch) {
  ByteRange range{0, size_of(view.type())};
  for (std::size_t axis = 0; axis < view.rank(); ++axis) {
    if (pitch != 0 && view.strides()[axis] % pitch == 0) continue;
    const std::int64_t reach = (view.shape()[axis] - 1) * view.strides()[axis];
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

/// Whether the base names a buffer, and so is no pointer.
bool has_handle(const Address& address) { return address.memory == Memory::opencl; }

}  // namespace

std::int64_t element_count(std::span<const std::int64_t> shape) {
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) reject("the shape {} has a negative extent", to_string(shape));
    if (extent > most_elements / count) reject("the shape {} has over 2^56 elements", to_string(shape));
    empty |= extent == 0;
    count *= std::max<std::int64_t>(extent, 1);
  }
  return empty ? 0 : count;
}

Strides dense_strides(const Shape& shape, ElementType type) {
  Strides strides(shape.size());
  std::int64_t stride = size_of(type);
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

bool is_dense(const ConstView& view) {
  const Strides dense = dense_strides(view.shape(), view.type());
  for (std::size_t axis = 0; axis < view.rank(); ++axis) {
    if (view.shape()[axis] > 1 && view.strides()[axis] != dense[axis]) return false;
  }
  return true;
}

ByteRange byte_range(const ConstView& view) {
  return view.size() == 0 ? ByteRange{} : range_within_pitch(view, 0);
}

std::int64_t position_of(const Address& address) {
  return (has_handle(address) ? 0 : reinterpret_cast<std::intptr_t>(address.base)) + address.offset;
}

std::int64_t position_bits(const ConstView& view) {
  std::int64_t bits = position_of(view.address());
  for (std::size_t axis = 0; axis < view.rank(); ++axis)
    bits |= view.shape()[axis] > 1 ? view.strides()[axis] : 0;
  return bits;
}

bool may_overlap(const ConstView& first, const ConstView& second) {
  if (first.memory() != second.memory() || first.size() == 0 || second.size() == 0) return false;
  if (has_handle(first.address()) && first.address().base != second.address().base) return false;
  const std::int64_t distance = position_of(second.address()) - position_of(first.address());
  const ByteRange whole_first = byte_range(first);
  const ByteRange whole_second = byte_range(second);
  if (whole_first.end <= distance + whole_second.begin || distance + whole_second.end <= whole_first.begin) {
    return false;
  }
  return std::ranges::none_of(first.strides(), [&](std::int64_t stride) {
    if (stride == 0) return false;
    const std::int64_t pitch = std::abs(stride);
    const ByteRange a = range_within_pitch(first, pitch);
    const ByteRange b = range_within_pitch(second, pitch);
    const std::int64_t gap = floor_mod(distance + b.begin - a.begin, pitch);
    return a.size() <= gap && gap + b.size() <= pitch;
  });
}

bool may_overlap_itself(const ConstView& view) {
  if (view.size() == 0 || is_dense(view)) return false;
  const std::vector<int> order = axes_in_memory_order(view);
  std::int64_t covered = size_of(view.type());
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    const std::int64_t step = std::abs(view.strides()[*axis]);
    if (view.shape()[*axis] > 1 && step < covered) return true;
    covered += (view.shape()[*axis] - 1) * step;
  }
  return false;
}

ConstView transposed(const ConstView& view, std::span<const int> order) {
  Shape shape;
  Strides strides;
  for (const int axis : order) {
    shape.push_back(view.shape()[axis]);
    strides.push_back(view.strides()[axis]);
  }
  return {view.address(), view.type(), shape, strides};
}

View transposed(const View& view, std::span<const int> order) {
  const ConstView result = transposed(static_cast<const ConstView&>(view), order);
  return {result.address(), result.type(), result.shape(), result.strides()};
}

std::vector<int> axes_in_memory_order(const ConstView& view) {
  std::vector<int> order(view.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int axis) { return std::abs(view.strides()[axis]); });
  return order;
}

std::string to_string(std::span<const std::int64_t> shape) {
  return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, " x "));
}

}  // namespace faltung
