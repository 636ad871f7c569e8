#pragma once

#include "runtime/kernel_family.hpp"

namespace faltung::mersenne {

extern const KernelFamily squaring_family;

}  // namespace faltung::mersenne
