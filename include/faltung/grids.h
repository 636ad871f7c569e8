#ifndef FALTUNG_GRIDS_H
#define FALTUNG_GRIDS_H

/// Lays one image's axes along another's, so that the two can be compared by index. Nothing is resampled.

#include <stddef.h>
#include <stdint.h>

#include "faltung/error.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Where the voxels of an image lie. Lists are in the order of the array's axes. Like a view, it owns
/// nothing.
typedef struct faltung_voxel_grid {
  const int64_t* shape;
  int64_t rank;           ///< Up to three spatial axes.
  const double* spacing;  ///< In millimetres. If null, the image has no geometry.
  /// Three numbers for each axis: its unit vector in RAS, as in NIfTI; from ITK's LPS, negate the first two.
  /// If null, the image has no position.
  const double* directions;
  const double* origin;  ///< Three numbers: the centre of the first voxel, in RAS. If null, zeros.
  const char* name;      ///< For messages. It may be null.
} faltung_voxel_grid;

typedef struct faltung_align_options {
  size_t size;
  /// Whether to compare by index, whatever the grids say, and with no spacing but the reference's.
  int ignore_geometry;
  /// Whether distances are to be measured, which needs axes at right angles.
  int distances;
} faltung_align_options;

/// Its lists have an entry for each of the reference's axes. Only the library makes one, and it may grow at
/// its end.
typedef struct faltung_grid_alignment {
  /// The prediction's axis that runs along it, or -1 for one of length 1 that the prediction lacks.
  const int* axes;
  const int* is_flipped;
  const double* spacing;  ///< The reference's, else the prediction's, else null.
  int axes_count;
  int spacing_count;  ///< As `faltung_compare_options` takes it.
  int prediction_rank;
  int is_by_position;  ///< Otherwise the axes are paired by index.
} faltung_grid_alignment;

/// If both grids have a position, the prediction's axes are reordered and flipped. Then, as far as both say
/// where their voxels lie, the corners must agree within 1% of a voxel. An image with no geometry is refused
/// against one that has it if its shape also fits with the axes reversed.
faltung_status faltung_align_grids(faltung_voxel_grid prediction, faltung_voxel_grid reference,
                                   const faltung_align_options* options, faltung_grid_alignment** alignment);
void faltung_grid_alignment_destroy(faltung_grid_alignment* alignment);

/// The same voxels along the reference's axes. The view's last axes are its grid's, and any others stay. The
/// result points to `shape` and `strides`, which need room for those others and the reference's axes.
faltung_status faltung_reoriented(faltung_view prediction, const faltung_grid_alignment* alignment,
                                  int64_t* shape, int64_t* strides, faltung_view* result);

#ifdef __cplusplus
}
#endif

#endif
