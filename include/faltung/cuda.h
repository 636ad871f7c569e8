#ifndef FALTUNG_CUDA_H
#define FALTUNG_CUDA_H

/// Opt-in interop with a caller's CUDA pointers and streams. They belong to the device's primary context,
/// which is the one that the CUDA runtime uses.

#include <stdint.h>

#include "faltung/device.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;  // Both cudaStream_t and CUstream point to this.

/// A dense view of device memory.
faltung_view faltung_cuda_view(const void* device_pointer, faltung_element_type type, int64_t rank,
                               const int64_t* shape);

faltung_stream faltung_cuda_stream(struct CUstream_st* handle);

#ifdef __cplusplus
}
#endif

#endif
