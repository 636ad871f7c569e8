#pragma once

#include "runtime/kernel_family.hpp"

namespace faltung::fourier {

extern const KernelFamily float32_family;
extern const KernelFamily float64_family;

}  // namespace faltung::fourier
