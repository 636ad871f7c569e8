#include "faltung/array.hpp"

#include "core/layout.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung {

struct Array::Storage {
  std::shared_ptr<void> owner;
};

Array::Array(ElementType type, const Shape& shape, std::string_view /*device*/)
    : Array(Storage{allocate_host(element_count(shape) * size_of(type))}, type, shape) {}

Array::Array(const Storage& storage, ElementType type, const Shape& shape)
    : View(storage.owner.get(), type, shape), owner_(storage.owner) {}

}  // namespace faltung
