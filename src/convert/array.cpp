#include "faltung/array.hpp"

#include "core/layout.hpp"
#include "runtime/registry.hpp"

namespace faltung {

struct Array::Storage : Buffer {
  Storage(const Device& device, std::int64_t size) : Buffer(allocate_on(device, size)) {}
};

Array::Array(ElementType type, const Shape& shape, std::string_view device)
    : Array(Storage(find_device(device), element_count(shape) * size_of(type)), type, shape) {}

Array::Array(const Storage& storage, ElementType type, const Shape& shape)
    : View(storage.address, type, shape), owner_(storage.owner) {}

Array copy_to(const ConstView& source, std::string_view device) {
  Array result(source.type(), source.shape(), device);
  copy(source, result);
  return result;
}

}  // namespace faltung
