#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace faltung {

/// Elements are in the machine's byte order.
enum class ElementType {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
};

/// Bytes in one element.
[[nodiscard]] std::int64_t size_of(ElementType type);

/// NumPy's name for the type, such as "uint16" or "bool".
[[nodiscard]] std::string_view name_of(ElementType type);

/// The inverse of `name_of`.
[[nodiscard]] ElementType parse_element_type(std::string_view name);

template <class T>
[[nodiscard]] constexpr ElementType element_type_of() {
  using enum ElementType;
  if constexpr (std::is_same_v<T, bool>) {
    return boolean;
  } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    return sizeof(T) == 1 ? int8 : sizeof(T) == 2 ? int16 : sizeof(T) == 4 ? int32 : int64;
  } else if constexpr (std::is_integral_v<T>) {
    return sizeof(T) == 1 ? uint8 : sizeof(T) == 2 ? uint16 : sizeof(T) == 4 ? uint32 : uint64;
  } else if constexpr (std::is_same_v<T, float>) {
    return float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return float64;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return complex64;
  } else {
    static_assert(std::is_same_v<T, std::complex<double>>, "faltung has no element type for T");
    return complex128;
  }
}

}  // namespace faltung
