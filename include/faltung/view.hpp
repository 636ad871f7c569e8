#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "faltung/element_type.hpp"

namespace faltung {

/// Extents in NumPy's order, slowest axis first.
using Shape = std::vector<std::int64_t>;

/// Signed distances in bytes between neighbours along each axis.
using Strides = std::vector<std::int64_t>;

enum class Memory { host, cuda, opencl };

/// Where an element lies: `offset` bytes past a host pointer, a CUDA device pointer, or the start of a
/// `cl_mem`.
struct Address {
  Memory memory = Memory::host;
  void* base = nullptr;
  std::int64_t offset = 0;
};

/// A read-only strided array in memory that the view does not own. Empty strides mean dense C order.
class ConstView {
 public:
  ConstView(Address first, ElementType type, Shape shape, Strides strides = {});
  ConstView(const void* host, ElementType type, Shape shape, Strides strides = {});

  template <class T>
  ConstView(const T* host, Shape shape, Strides strides = {})
      : ConstView(host, element_type_of<T>(), std::move(shape), std::move(strides)) {}

  /// The address of the element whose indices are all zero.
  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] Memory memory() const { return address_.memory; }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Strides& strides() const { return strides_; }
  [[nodiscard]] std::size_t rank() const { return shape_.size(); }

  /// The number of elements.
  [[nodiscard]] std::int64_t size() const;

  /// The first element of a view of host memory. `T` is the element's type, or `std::byte` for any type.
  template <class T = std::byte>
  [[nodiscard]] const T* data() const {
    if constexpr (!std::is_same_v<T, std::byte>) require_type(element_type_of<T>());
    return static_cast<const T*>(host_pointer());
  }

 private:
  void require_type(ElementType type) const;
  [[nodiscard]] const void* host_pointer() const;

  Address address_;
  ElementType type_;
  Shape shape_;
  Strides strides_;
};

/// A view whose elements may be written. As with `std::span`, a `const View` still has writable elements.
class View : public ConstView {
 public:
  View(Address first, ElementType type, Shape shape, Strides strides = {})
      : ConstView(first, type, std::move(shape), std::move(strides)) {}
  View(void* host, ElementType type, Shape shape, Strides strides = {})
      : ConstView(host, type, std::move(shape), std::move(strides)) {}

  template <class T>
  View(T* host, Shape shape, Strides strides = {}) : ConstView(host, std::move(shape), std::move(strides)) {
    static_assert(!std::is_const_v<T>, "use ConstView for constant data");
  }

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return const_cast<T*>(ConstView::data<T>());
  }
};

}  // namespace faltung
