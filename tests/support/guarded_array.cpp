#include "support/guarded_array.hpp"

#include <cstring>

#include "reference/tensor.hpp"

namespace faltung::test {
namespace {

void copy_elements(const ConstView& source, const View& destination) {
  const auto from = reference::offsets_of(source.shape(), source.strides());
  const auto to = reference::offsets_of(destination.shape(), destination.strides());
  const std::byte* source_bytes = source.data();
  std::byte* destination_bytes = destination.data();
  const std::int64_t size = size_of(source.type());
  for (std::size_t i = 0; i < from.size(); ++i)
    std::memcpy(destination_bytes + to[i], source_bytes + from[i], size);
}

}  // namespace

GuardedArray::Geometry GuardedArray::geometry_of(ElementType type, const Shape& shape,
                                                 const Arrangement& arrangement) {
  Geometry geometry{.strides = Strides(shape.size()), .first_byte = arrangement.shift_bytes};
  std::int64_t stride = size_of(type) * arrangement.step;
  for (std::size_t position = 0; position < shape.size(); ++position) {
    const std::size_t axis = arrangement.fortran ? position : shape.size() - 1 - position;
    geometry.strides[axis] = arrangement.reversed ? -stride : stride;
    geometry.first_byte += stride * (arrangement.margin + (arrangement.reversed ? shape[axis] - 1 : 0));
    stride *= shape[axis] + 2 * arrangement.margin;
  }
  geometry.bytes = stride + arrangement.shift_bytes;
  return geometry;
}

GuardedArray::GuardedArray(ElementType type, const Shape& shape, const Arrangement& arrangement,
                           const std::string& device)
    : type_(type),
      shape_(shape),
      geometry_(geometry_of(type, shape, arrangement)),
      storage_(copy_to(guard_bytes(), device)) {}

GuardedArray::GuardedArray(const ConstView& contents, const Arrangement& arrangement,
                           const std::string& device)
    : GuardedArray(contents.type(), contents.shape(), arrangement, device) {
  const Array bytes = guard_bytes();
  copy_elements(contents, view_in(bytes));
  copy(bytes, storage_);
}

Array GuardedArray::elements() const {
  const Array bytes = copy_to(storage_);
  Array dense(type_, shape_);
  copy_elements(view_in(bytes), dense);
  return dense;
}

bool GuardedArray::guards_intact() const {
  const Array bytes = copy_to(storage_);
  const Array untouched = guard_bytes();
  copy_elements(view_in(untouched), view_in(bytes));
  return std::memcmp(bytes.data(), untouched.data(), geometry_.bytes) == 0;
}

View GuardedArray::view_in(const Array& storage) const {
  Address first = storage.address();
  first.offset += geometry_.first_byte;
  return {first, type_, shape_, geometry_.strides};
}

Array GuardedArray::guard_bytes() const {
  Array bytes(ElementType::uint8, {geometry_.bytes});
  std::memset(bytes.data(), 0xff, geometry_.bytes);
  return bytes;
}

}  // namespace faltung::test
