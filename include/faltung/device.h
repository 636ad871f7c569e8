#ifndef FALTUNG_DEVICE_H
#define FALTUNG_DEVICE_H

#include <stdint.h>

#include "faltung/error.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// It belongs to the library, lasts as long as the process, and may grow at its end.
typedef struct faltung_device_info {
  const char* id;  ///< "cpu", "cuda:0", "opencl:1": what options take.
  const char* name;
  const char* driver;
  int is_gpu;
  int has_float64;
  int has_textures;
  int compute_units;
  int64_t memory_bytes;
} faltung_device_info;

typedef struct faltung_missing_back_end {
  const char* name;  ///< "cuda" or "opencl".
  const char* reason;
} faltung_missing_back_end;

/// The CPU, then every CUDA device, then every OpenCL device with GPUs first. Null past the last.
const faltung_device_info* faltung_device_at(int index);

/// The back ends that offer no device here, and why. Null past the last.
const faltung_missing_back_end* faltung_missing_back_end_at(int index);

/// Where work on device memory is queued. A null pointer to a stream means the device's own queue, which on
/// CUDA is the legacy default stream. `faltung/cuda.h` and `faltung/opencl.h` make one from a caller's.
typedef struct faltung_stream {
  void* handle;
  const void* wait_list;
  void* done;
  uint32_t wait_count;
  faltung_memory memory;
} faltung_stream;

/// Waits for the work queued on a stream of `device`.
faltung_status faltung_synchronize(const char* device, const faltung_stream* stream);

/// The most threads that one call uses on the CPU. 0, the default, means `FALTUNG_NUM_THREADS` if that is set
/// and else one for each core.
faltung_status faltung_set_num_threads(int count);
int faltung_num_threads(void);

#ifdef __cplusplus
}
#endif

#endif
