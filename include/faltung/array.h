#ifndef FALTUNG_ARRAY_H
#define FALTUNG_ARRAY_H

#include <stdint.h>

#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A dense C-order array that owns its memory.
typedef struct faltung_array faltung_array;

/// Uninitialised elements on `device`: "cpu", "cuda[:N]" or "opencl[:N]".
faltung_status faltung_array_create(faltung_element_type type, int64_t rank, const int64_t* shape,
                                    const char* device, faltung_array** array);
void faltung_array_destroy(faltung_array* array);

/// The whole array, with its strides. The view is valid as long as the array is.
faltung_view faltung_array_view(const faltung_array* array);

/// Copies between views of one shape and type, on the host or any devices, and waits for the copy.
/// The two must not overlap. `stream` is one of the source's device, or if that is the CPU, the
/// destination's. A buffer in your own OpenCL context, on either side, needs a queue of that context.
faltung_status faltung_copy(faltung_view source, faltung_view destination, const faltung_stream* stream);

/// A dense copy of `source` on `device`.
faltung_status faltung_copy_to(faltung_view source, const char* device, const faltung_stream* stream,
                               faltung_array** result);

#ifdef __cplusplus
}
#endif

#endif
