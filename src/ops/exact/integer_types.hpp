#pragma once

#include <cstdint>
#include <type_traits>

#include "faltung/element_type.hpp"

namespace faltung::exact {

/// Calls `work` with the array as a pointer to its integer type.
template <class Work>
auto with_integers(ElementType type, const void* values, const Work& work) {
  switch (type) {
    case ElementType::int8:
      return work(static_cast<const std::int8_t*>(values));
    case ElementType::uint8:
      return work(static_cast<const std::uint8_t*>(values));
    case ElementType::int16:
      return work(static_cast<const std::int16_t*>(values));
    case ElementType::uint16:
      return work(static_cast<const std::uint16_t*>(values));
    case ElementType::int32:
      return work(static_cast<const std::int32_t*>(values));
    case ElementType::uint32:
      return work(static_cast<const std::uint32_t*>(values));
    case ElementType::int64:
      return work(static_cast<const std::int64_t*>(values));
    default:
      return work(static_cast<const std::uint64_t*>(values));
  }
}

template <class T>
[[nodiscard]] constexpr bool is_below_zero(T value) {
  if constexpr (std::is_signed_v<T>) return value < 0;
  return false;
}

template <class T>
[[nodiscard]] constexpr std::uint64_t magnitude_of(T value) {
  return is_below_zero(value) ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

}  // namespace faltung::exact
