#pragma once

#include "runtime/kernel_family.hpp"

namespace faltung::exact {

extern const KernelFamily integer_family;
extern const KernelFamily residue_family;
extern const KernelFamily product_family;

}  // namespace faltung::exact
