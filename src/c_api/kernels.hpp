#pragma once

#include "faltung/kernels.h"
#include "faltung/kernels.hpp"

struct faltung_kernel {
  faltung::kernels::Kernel kernel;
};
