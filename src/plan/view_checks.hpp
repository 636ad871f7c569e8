#pragma once

#include <string_view>

#include "runtime/device.hpp"

namespace faltung {

/// Refuses a view that is not of the shape and type that a plan was made for, or not on `home`.
void require_planned_view(std::string_view role, const ConstView& view, const Shape& shape, ElementType type,
                          const Device& home);

/// Refuses an output whose elements overlap each other.
void require_distinct_elements(const View& out);

}  // namespace faltung
