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

/// Whose surfaces and percentiles the distances follow.
typedef int faltung_convention;
enum {
  /// A surface is the voxels of a mask with a face neighbour outside it or outside the array. `hd95` is the
  /// larger of the two directions' 95th percentiles, linearly interpolated.
  FALTUNG_CONVENTION_MONAI,
  /// The same surfaces, with `hd95` as the percentile of both directions together.
  FALTUNG_CONVENTION_MEDPY,
  /// A surface is the marching-cubes elements at the corners between voxels, each weighted by its area.
  FALTUNG_CONVENTION_DEEPMIND
};

/// What counts as one object of a label or region. Components are connected across faces, edges and corners.
typedef int faltung_instances;
enum {
  FALTUNG_INSTANCES_NONE,
  FALTUNG_INSTANCES_COMPONENTS,  ///< Connected components, which match at an IoU over 0.5.
  FALTUNG_INSTANCES_LABELS,      ///< Each value but 0, matched likewise. All are of one class, named 1.
  FALTUNG_INSTANCES_BRATS        ///< Lesions, by the rules of BraTS 2023.
};

/// What differs between the tasks of BraTS. Set all three; those for glioma are 3, 50 and 374.
typedef struct faltung_lesion_rules {
  /// Steps across faces and edges by which the reference grows, to group its voxels and find their matches.
  int64_t dilation;
  double least_volume;  ///< A lesion of the reference counts only if it is larger.
  double penalty;       ///< The distance of a missed or false lesion.
} faltung_lesion_rules;

typedef struct faltung_tolerance {
  const char* name;  ///< Of a score: a label in decimal, or a region's name.
  double tolerance;
} faltung_tolerance;

typedef struct faltung_compare_options {
  size_t size;
  /// If null, all that occur in either operand, except 0 and `ignore`. With a count of 0, none. Where masks
  /// are compared, the reference's is the union of these. With channels, they are the channels to score.
  const int64_t* labels;
  int64_t labels_count;
  const faltung_region* regions;
  int64_t regions_count;
  /// Voxels where the reference has this label are left out of both operands.
  const int64_t* ignore;
  /// As for `faltung_count_options`. With it or `reference_threshold`, or if either operand is bool or
  /// packed, both are masks of the one label 1. So are an operand of 0 and 255, or 65535, and one of 0 and 1.
  const double* threshold;
  /// Between voxel centres, in the unit of the distances: one for each spatial axis, or one for all. By
  /// default 1.
  const double* spacing;
  int spacing_count;
  int distances;            ///< Whether to measure surface distances.
  const double* tolerance;  ///< Of `nsd`, by default 2.
  const char* device;       ///< As for `faltung_count_options`.
  /// Called on the caller's thread while distances or instances are found, with the share that is done, from
  /// 0 to 1. Returning 0 ends the call with `FALTUNG_ERROR_CANCELLED`.
  int (*on_progress)(double done, void* context);
  void* context;
  faltung_convention convention;
  faltung_instances instances;
  /// In place of `tolerance`, for the scores that they name. A name that no score can have is refused.
  const faltung_tolerance* tolerances;
  int64_t tolerances_count;
  const faltung_lesion_rules* lesions;  ///< For `FALTUNG_INSTANCES_BRATS`, by default those for glioma.
  const double* reference_threshold;    ///< As for `faltung_count_options`.
  /// Each index along this many first axes is an item, which is scored by itself. At most three axes may be
  /// left for space, beside those of length 1 where no channels can hide.
  int64_t batch_axes;
  /// Along this axis, which may count from the end, channel c is the mask of label c. A lone channel is read
  /// like an array without channels.
  const int64_t* channel_axis;
} faltung_compare_options;

/// Each point of a surface has a distance to the nearest one of the other surface. Axes of length 1 and
/// ignored voxels make no surface. If one surface is empty, the distances are infinite and `nsd` is 0; if
/// both are, all four are NaN. The struct may grow at its end.
typedef struct faltung_surface_distances {
  double hd;    ///< The largest.
  double hd95;  ///< The 95th percentile, as the convention takes it.
  double assd;  ///< The mean over both surfaces together.
  double nsd;   ///< The share of both surfaces within the tolerance.
} faltung_surface_distances;

/// Without any instance the ratios are NaN, but for BraTS the Dice is then 1 and the distance 0. The struct
/// may grow at its end.
typedef struct faltung_instance_scores {
  int64_t instance_tp;  ///< Matches.
  int64_t instance_fp;  ///< False finds.
  int64_t instance_fn;  ///< Misses.
  double f1;
  double pq;             ///< Panoptic quality: the sum of the matches' IoU, over TP + FP / 2 + FN / 2.
  double instance_dice;  ///< The sum of the matches' Dice, over TP + FP + FN.
  /// NaN without distances. It is the mean `hd95` of the matches, and infinite if no instance has one. For
  /// BraTS it follows DeepMind's convention, and each miss and false find enters it with the penalty.
  double instance_hd95;
} faltung_instance_scores;

/// It belongs to its `faltung_scores`, lasts as long as those, and may grow at its end.
typedef struct faltung_score {
  const char* name;  ///< The label in decimal, or the region's name.
  const int64_t* labels;
  int64_t labels_count;
  faltung_counts counts;
  const faltung_surface_distances* distances;  ///< Null unless they were asked for.
  const faltung_instance_scores* instances;    ///< Likewise.
  int64_t item;                                ///< Of the batch, in C order.
  faltung_reference_rule reference_rule;       ///< The same for all scores of a call.
  faltung_convention convention;               ///< Of the distances.
} faltung_score;

/// Item by item, a score for each label, then for each region.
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
