#pragma once

#include <cstdint>

#include "faltung/view.hpp"

namespace faltung::test {

/// The bytes from a view's first element to its element number `index` in C order.
inline std::int64_t offset_of(const ConstView& view, std::int64_t index) {
  std::int64_t offset = 0;
  for (std::size_t axis = view.rank(); axis-- > 0; index /= view.shape()[axis]) {
    offset += index % view.shape()[axis] * view.strides()[axis];
  }
  return offset;
}

}  // namespace faltung::test
