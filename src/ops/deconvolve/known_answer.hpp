#pragma once

#include "runtime/kernel_family.hpp"

namespace faltung::deconvolution {

/// The steps between the convolutions.
extern const KernelFamily step_family;

}  // namespace faltung::deconvolution
