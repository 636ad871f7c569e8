#pragma once

#include "faltung/element_type.hpp"

namespace faltung {

constexpr bool is_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128;
}

constexpr ElementType real_part_of(ElementType type) {
  using enum ElementType;
  return type == complex64 ? float32 : type == complex128 ? float64 : type;
}

/// Of float32 or float64.
constexpr ElementType complex_of(ElementType part) {
  return part == ElementType::float64 ? ElementType::complex128 : ElementType::complex64;
}

constexpr bool is_real_float(ElementType type) {
  return type == ElementType::float16 || type == ElementType::float32 || type == ElementType::float64;
}

constexpr bool is_signed_integer(ElementType type) {
  using enum ElementType;
  return type == int8 || type == int16 || type == int32 || type == int64;
}

constexpr bool is_unsigned_integer(ElementType type) {
  using enum ElementType;
  return type == uint8 || type == uint16 || type == uint32 || type == uint64;
}

constexpr bool is_integer(ElementType type) { return is_signed_integer(type) || is_unsigned_integer(type); }

constexpr ElementType unsigned_of_size(std::int64_t bytes) {
  using enum ElementType;
  return bytes == 1 ? uint8 : bytes == 2 ? uint16 : bytes == 4 ? uint32 : uint64;
}

/// Whether float32 cannot hold every value (or every real part) of the type.
constexpr bool needs_float64(ElementType type) {
  using enum ElementType;
  return type == int32 || type == uint32 || type == int64 || type == uint64 || type == float64 ||
         type == complex128;
}

}  // namespace faltung
