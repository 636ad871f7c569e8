#pragma once

#include "runtime/kernel_family.hpp"

namespace faltung::convolution {

extern const KernelFamily float32_family;
extern const KernelFamily float64_family;
/// The adjoint and the gradient in the kernel.
extern const KernelFamily gradient_family;

}  // namespace faltung::convolution
