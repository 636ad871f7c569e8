#ifndef FALTUNG_CONVERT_H
#define FALTUNG_CONVERT_H

#include <stddef.h>

#include "faltung/array.h"
#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Every device gives the same values.
typedef struct faltung_convert_options {
  size_t size;
  /// x * scale + offset is one fused multiply-add. The scale is a pointer because its default is 1, not 0.
  const double* scale;
  double offset;
  /// Axis i of the result is the source's axis `transpose[i]`; negative ones count from the end.
  const int* transpose;
  int transpose_count;
  /// The result's type: by default that of `out`, or for a new array the source's. Integer results are
  /// rounded half to even and saturate, and NaN becomes 0. A complex source needs a complex result.
  faltung_element_type dtype;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the source lives; for a source on the host it
  /// is `FALTUNG_DEVICE` if that is set.
  const char* device;
} faltung_convert_options;

/// Changes type, scale and order of axes in one pass. `out` lies where the source does, may have any strides,
/// and must not overlap the source. On device memory the call only queues the work.
faltung_status faltung_convert(faltung_view source, faltung_view out, const faltung_convert_options* options,
                               const faltung_stream* stream);
faltung_status faltung_convert_new(faltung_view source, const faltung_convert_options* options,
                                   const faltung_stream* stream, faltung_array** result);

#ifdef __cplusplus
}
#endif

#endif
