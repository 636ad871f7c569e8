#pragma once

// Chooses the instruction sets that vector code is compiled for. Include it before any Highway header.
// Register blocking needs a vector length that is known when compiling, which rules out SVE and RVV.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include <hwy/targets.h>
