#include "io/type_range.hpp"

#include <cmath>

#include "core/element_traits.hpp"

namespace faltung::io {

Range range_of(ElementType type) {
  if (type == ElementType::boolean) return {0, 1};
  const double count = std::ldexp(1, 8 * static_cast<int>(size_of(type)));
  return is_signed_integer(type) ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

bool is_whole(ElementType type) { return is_integer(type) || type == ElementType::boolean; }

bool holds_all_of(ElementType wide, ElementType narrow) {
  if (is_whole(wide)) {
    return is_whole(narrow) && range_of(wide).least <= range_of(narrow).least &&
           range_of(wide).greatest >= range_of(narrow).greatest;
  }
  if (is_complex(narrow) && !is_complex(wide)) return false;
  return size_of(real_part_of(wide)) >= size_of(real_part_of(narrow)) * (is_whole(narrow) ? 2 : 1);
}

ElementType with_nan(ElementType type) {
  if (!is_whole(type)) return type;
  return needs_float64(type) ? ElementType::float64 : ElementType::float32;
}

}  // namespace faltung::io
