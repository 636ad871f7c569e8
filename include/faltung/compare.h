#ifndef FALTUNG_COMPARE_H
#define FALTUNG_COMPARE_H

#include <stddef.h>
#include <stdint.h>

#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/masks.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Several labels that are scored as one.
typedef struct faltung_region {
  const char* name;
  const int64_t* labels;
  int64_t labels_count;
} faltung_region;

typedef struct faltung_compare_options {
  size_t size;
  /// If null, all that occur in either operand, except 0 and `ignore`. With a count of 0, none.
  const int64_t* labels;
  int64_t labels_count;
  const faltung_region* regions;
  int64_t regions_count;
  /// Voxels where the reference has this label are left out of both operands.
  const int64_t* ignore;
  /// As for `faltung_count_options`. With it, or if either operand is bool or packed, both are masks of the
  /// one label 1.
  const double* threshold;
  /// Between voxel centres, in the unit of the distances: one for each axis, or one for all. By default 1.
  const double* spacing;
  int spacing_count;
  /// Whether to measure surface distances, which needs one to three axes.
  int distances;
  const double* tolerance;  ///< Of `nsd`, by default 2.
  const char* device;       ///< As for `faltung_count_options`.
  /// Called on the caller's thread while distances are measured, with the share that is done, from 0 to 1.
  /// Returning 0 ends the call with `FALTUNG_ERROR_CANCELLED`.
  int (*on_progress)(double done, void* context);
  void* context;
} faltung_compare_options;

/// A surface is the voxels of a mask with a face neighbour outside it or outside the array. Each has a
/// distance to the nearest one of the other surface. If one mask is empty, the distances are infinite and
/// `nsd` is 0; if both are, all four are NaN. The struct may grow at its end.
typedef struct faltung_surface_distances {
  double hd;    ///< The largest.
  double hd95;  ///< The larger of the two directions' 95th percentiles, linearly interpolated.
  double assd;  ///< The mean over both surfaces together.
  double nsd;   ///< The share of both surfaces within the tolerance.
} faltung_surface_distances;

/// It belongs to its `faltung_scores`, lasts as long as those, and may grow at its end.
typedef struct faltung_score {
  const char* name;  ///< The label in decimal, or the region's name.
  const int64_t* labels;
  int64_t labels_count;
  faltung_counts counts;
  const faltung_surface_distances* distances;  ///< Null unless they were asked for.
} faltung_score;

/// A score for each label, then for each region.
typedef struct faltung_scores faltung_scores;

/// The rules of `faltung/masks.h` apply to the operands.
faltung_status faltung_compare(faltung_mask_view prediction, faltung_mask_view reference,
                               const faltung_compare_options* options, const faltung_stream* stream,
                               faltung_scores** scores);
void faltung_scores_destroy(faltung_scores* scores);

int64_t faltung_scores_count(const faltung_scores* scores);

/// Null past the last.
const faltung_score* faltung_scores_at(const faltung_scores* scores, int64_t index);

#ifdef __cplusplus
}
#endif

#endif
