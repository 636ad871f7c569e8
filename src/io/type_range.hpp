#pragma once

#include "faltung/element_type.hpp"

namespace faltung::io {

struct Range {
  double least;
  double greatest;
};

/// Of bool or an integer type. The greatest of 64 bits is rounded up.
[[nodiscard]] Range range_of(ElementType type);

/// Whether the type has no fractions and no NaN.
[[nodiscard]] bool is_whole(ElementType type);

/// Whether every value of `narrow` is a value of `wide`.
[[nodiscard]] bool holds_all_of(ElementType wide, ElementType narrow);

/// The type itself if it has NaN, and else the float in which its values are computed.
[[nodiscard]] ElementType with_nan(ElementType type);

}  // namespace faltung::io
