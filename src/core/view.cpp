#include "faltung/view.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace faltung {
namespace {

/// The checks of bounds and overlap multiply strides by extents, and must not overflow.
void require_modest_strides(const Shape& shape, const Strides& strides) {
  double reach = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    reach += static_cast<double>(shape[axis] - 1) * std::abs(static_cast<double>(strides[axis]));
  if (reach > 0x1p61) {
    reject("a view of shape {} with strides {} spans over 2^61 bytes; strides are distances in bytes",
           to_string(shape), fmt::join(strides, ","));
  }
}

}  // namespace

ConstView::ConstView(Address first, ElementType type, Shape shape, Strides strides)
    : address_(first), type_(type), shape_(std::move(shape)), strides_(std::move(strides)) {
  const bool is_empty = size() == 0;
  if (!is_empty && first.base == nullptr)
    reject("a view of {} elements has a null pointer", to_string(shape_));
  if (strides_.empty()) strides_ = dense_strides(shape_, type_);
  if (strides_.size() != shape_.size()) {
    reject("a view of shape {} has {} strides; expected {}", to_string(shape_), strides_.size(), rank());
  }
  if (!is_empty) require_modest_strides(shape_, strides_);
}

ConstView::ConstView(const void* host, ElementType type, Shape shape, Strides strides)
    : ConstView(Address{Memory::host, const_cast<void*>(host)}, type, std::move(shape), std::move(strides)) {}

std::int64_t ConstView::size() const { return element_count(shape_); }

void ConstView::require_type(ElementType type) const {
  if (type != type_) reject("the view holds {}, but was read as {}", name_of(type_), name_of(type));
}

const void* ConstView::host_pointer() const {
  if (memory() != Memory::host) reject("the view is of device memory; bring it to the host with copy_to");
  return static_cast<const std::byte*>(address_.base) + address_.offset;
}

}  // namespace faltung
