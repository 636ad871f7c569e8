#ifndef FALTUNG_MASKS_H
#define FALTUNG_MASKS_H

/// Counts of how two masks or label volumes agree. These calls wait for their results. Both operands lie in
/// one kind of memory and may have any real type and strides. Floating-point labels within 0.001 of a whole
/// number are rounded; other values need a threshold, and NaN is an error. A uint64 label of 2^63 or more
/// appears as the int64 with the same bits.

#include <stddef.h>
#include <stdint.h>

#include "faltung/array.h"
#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// True and false positives and negatives.
typedef struct faltung_counts {
  int64_t tp;
  int64_t fp;
  int64_t fn;
  int64_t tn;
} faltung_counts;

/// A ratio whose denominator is zero is NaN.
double faltung_counts_dice(faltung_counts counts);
double faltung_counts_iou(faltung_counts counts);
double faltung_counts_precision(faltung_counts counts);
double faltung_counts_recall(faltung_counts counts);
double faltung_counts_specificity(faltung_counts counts);

/// An array of values, or a mask with one bit for each voxel. Like a view, it owns nothing.
typedef struct faltung_mask_view {
  faltung_view data;
  int64_t is_packed;
  /// Of a packed mask. Any other has the shape of `data`.
  const int64_t* shape;
  int64_t rank;
} faltung_mask_view;

faltung_mask_view faltung_plain_mask(faltung_view values);

/// `bits` is a line of uint8 as `faltung_pack_mask` makes it, for a mask of `shape`.
faltung_mask_view faltung_packed_mask(faltung_view bits, int64_t rank, const int64_t* shape);

typedef struct faltung_pack_options {
  size_t size;
  /// Values of this or more are true. Without it, all but zero are.
  const double* threshold;
} faltung_pack_options;

/// A new line of uint8 beside `mask`, whose voxel i in C order is bit i % 8 of byte i / 8.
faltung_status faltung_pack_mask(faltung_view mask, const faltung_pack_options* options,
                                 const faltung_stream* stream, faltung_array** result);

/// How the values of the reference were read.
typedef int faltung_reference_rule;
enum {
  FALTUNG_RULE_LABELS,     ///< Each as itself, and so were the prediction's.
  FALTUNG_RULE_MASK,       ///< All but 0 are true.
  FALTUNG_RULE_THRESHOLD,  ///< It holds fractions, which are cut like the prediction's. Its 0 stays false.
  FALTUNG_RULE_REFERENCE_THRESHOLD,  ///< True from that value up.
  FALTUNG_RULE_UNION_OF_LABELS       ///< True where it has one of the labels that were named.
};

typedef struct faltung_count_options {
  size_t size;
  /// The prediction's numbers are true from this value up, rounded to their type if that is floating-point. A
  /// reference of fractions is cut alike, and one of whole numbers is true but for 0. If it has several such
  /// values and the threshold is over 1, it needs `reference_threshold` or `labels`.
  const double* threshold;
  /// Voxels where the reference has this label are left out.
  const int64_t* ignore;
  /// Each index along this many first axes is counted by itself, as for slices or the items of a batch.
  int64_t batch_axes;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the operands live; for operands on the host
  /// it is `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  const char* device;
  /// The reference's numbers are true from this value up.
  const double* reference_threshold;
  /// Unless null, the reference is true where it has one of these. Label 1 alone also stands for a mask of 0
  /// and 255.
  const int64_t* labels;
  int64_t labels_count;
} faltung_count_options;

/// `out` is host memory for the `out_count` items of the batch, in C order. Without batch axes there is one.
faltung_status faltung_count_masks(faltung_mask_view prediction, faltung_mask_view reference,
                                   faltung_counts* out, int64_t out_count,
                                   const faltung_count_options* options, const faltung_stream* stream);

/// How many voxels have one label in the prediction and one in the reference.
typedef struct faltung_label_pair {
  int64_t prediction;
  int64_t reference;
  int64_t count;
} faltung_label_pair;

/// Only what occurs is listed, so labels may be large and sparse. Up to 2^24 different pairs may occur.
/// Only the library makes one, and it may grow at its end.
typedef struct faltung_confusion_matrix {
  const int64_t* labels;  ///< Ascending, with 0 if it occurs.
  int64_t labels_count;
  const faltung_label_pair* pairs;  ///< Ascending by prediction, then reference.
  int64_t pairs_count;
} faltung_confusion_matrix;

typedef struct faltung_confusion_options {
  size_t size;
  /// Voxels where the reference has this label are left out.
  const int64_t* ignore;
  const char* device;  ///< As for `faltung_count_options`.
} faltung_confusion_options;

faltung_status faltung_confusion_matrix_create(faltung_view prediction, faltung_view reference,
                                               const faltung_confusion_options* options,
                                               const faltung_stream* stream,
                                               faltung_confusion_matrix** matrix);
void faltung_confusion_matrix_destroy(faltung_confusion_matrix* matrix);

#ifdef __cplusplus
}
#endif

#endif
