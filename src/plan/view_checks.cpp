#include "plan/view_checks.hpp"

#include "convert/device_copy.hpp"
#include "runtime/call.hpp"

namespace faltung {

void require_planned_view(std::string_view role, const ConstView& view, const Shape& shape, ElementType type,
                          const Device& home) {
  if (view.shape() != shape || view.type() != type) {
    reject("the {} is {} {}, but the plan expects {} {}", role, to_string(view.shape()), name_of(view.type()),
           to_string(shape), name_of(type));
  }
  if (view.size() == 0) return;
  require_on(home, role, view, "the plan expects it");
  require_aligned(view);
}

void require_distinct_elements(const View& out) {
  if (may_overlap_itself(out))
    reject("the output's strides make its elements overlap; give each its own memory");
}

}  // namespace faltung
