#include "faltung/array.hpp"

#include "core/layout.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

Array allocate_array(const Device& device, ElementType type, const Shape& shape) {
  const Buffer buffer = allocate_on(device, element_count(shape) * size_of(type));
  return {buffer.address, type, shape, buffer.owner};
}

}  // namespace

Array::Array(ElementType type, const Shape& shape, std::string_view device)
    : Array(allocate_array(find_device(device), type, shape)) {}

Array::Array(Address first, ElementType type, const Shape& shape, std::shared_ptr<void> owner)
    : View(first, type, shape), owner_(std::move(owner)) {}

Array copy_to(const ConstView& source, std::string_view device, Stream stream) {
  Array result(source.type(), source.shape(), device);
  copy(source, result, stream);
  return result;
}

}  // namespace faltung
