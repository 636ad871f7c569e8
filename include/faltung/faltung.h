#ifndef FALTUNG_FALTUNG_H
#define FALTUNG_FALTUNG_H

/// The C interface. `faltung/cuda.h` and `faltung/opencl.h` add interop with those APIs.
///
/// - Options are structs that start with their size. Zero is the default of every other field, and a null
///   pointer to options means all defaults: `faltung_fft_options o = {.size = sizeof o, .inverse = 1};`
/// - A list is a pointer and a count. A call keeps no pointer to a list, a string or options.
/// - A function whose name ends in `_new` puts its result in a new array beside its input.
/// - The last argument receives what a function creates, or null if it fails. Destroying null does nothing.

#include "faltung/array.h"
#include "faltung/compare.h"
#include "faltung/components.h"
#include "faltung/convert.h"
#include "faltung/convolve.h"
#include "faltung/deconvolve.h"
#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/exact.h"
#include "faltung/fft.h"
#include "faltung/grids.h"
#include "faltung/kernels.h"
#include "faltung/masks.h"
#include "faltung/mersenne.h"
#include "faltung/multiply.h"
#include "faltung/view.h"
#include "faltung/widefield.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The library's version, as "major.minor.patch".
const char* faltung_version(void);

#ifdef __cplusplus
}
#endif

#endif
