#pragma once

#include <cstddef>
#include <cstdint>

#include "faltung/element_type.hpp"

namespace faltung {

/// Converts rows of elements between two types, at any strides and alignment.
class RowConverter {
 public:
  /// Refuses to drop imaginary parts.
  RowConverter(ElementType from, ElementType to);

  void operator()(const void* from, std::int64_t from_stride, void* to, std::int64_t to_stride,
                  std::int64_t count) const;

  /// Converts a dense row and returns `count`, or returns 0 if the row is shorter than a vector.
  using Dense = std::int64_t (*)(const std::byte* from, std::byte* to, std::int64_t count);
  using Strided = void (*)(const std::byte* from, std::int64_t from_stride, std::byte* to,
                           std::int64_t to_stride, std::int64_t count);

 private:
  std::int64_t from_size_;
  std::int64_t to_size_;
  Strided strided_;
  Dense dense_;
  Strided scatter_;  ///< Set where vectors save more than a detour through a dense buffer costs.
};

/// The vector loop for a pair of types, or null.
[[nodiscard]] RowConverter::Dense vector_converter(ElementType from, ElementType to);

}  // namespace faltung
