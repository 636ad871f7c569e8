#pragma once

#include "runtime/kernel_family.hpp"

namespace faltung::masks {

extern const KernelFamily count_family;
extern const KernelFamily component_family;
/// With the two others, since a comparison that measures distances may need them.
extern const KernelFamily distance_family;

}  // namespace faltung::masks
