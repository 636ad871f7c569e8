#ifndef FALTUNG_COMPONENTS_H
#define FALTUNG_COMPONENTS_H

#include <stddef.h>
#include <stdint.h>

#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/masks.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct faltung_component_options {
  size_t size;
  /// Values of this or more are one mask. Without it, each label but 0 has components of its own.
  const double* threshold;
  const char* device;  ///< As for `faltung_count_options`.
} faltung_component_options;

/// Only the library makes one, and it may grow at its end.
typedef struct faltung_components {
  /// Of int32, beside the operand: 0 for the background, and else from 1 to `count`, in the order of each
  /// component's first voxel in C order. It lasts as long as this struct.
  faltung_view numbers;
  int64_t count;
} faltung_components;

/// Voxels of one label are connected if they share a face, an edge or a corner. The operand has up to three
/// axes and under 2^31 voxels, and the rules of `faltung/masks.h` apply to it.
faltung_status faltung_label_components(faltung_mask_view labels, const faltung_component_options* options,
                                        const faltung_stream* stream, faltung_components** components);
void faltung_components_destroy(faltung_components* components);

#ifdef __cplusplus
}
#endif

#endif
