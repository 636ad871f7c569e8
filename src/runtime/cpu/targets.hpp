#pragma once

// Chooses the instruction sets that vector code is compiled for. Include it before any Highway header.
// Register blocking needs a vector length that is known when compiling, which rules out SVE and RVV.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// That leaves 64-bit ARM with NEON, which all of its processors have. This name turns off Highway's dispatch,
// under which NEON needs the optional AES instructions and GCC cannot construct an array of vectors.
#if defined(__aarch64__)
#define TOOLCHAIN_MISS_SYS_AUXV_H
#endif

#include <hwy/targets.h>

/// Unrolls a loop over an array of vectors completely, so that the array lives in registers.
#define FALTUNG_UNROLL _Pragma("GCC unroll 32")

/// Stops GCC on x86 from folding a vector's load into each of its uses, which repeats the load.
#if HWY_ARCH_X86_64 && HWY_COMPILER_GCC_ACTUAL
#define FALTUNG_KEEP_IN_REGISTER(vector) asm("" : "+v"((vector).raw))
#else
#define FALTUNG_KEEP_IN_REGISTER(vector) static_cast<void>(vector)
#endif
