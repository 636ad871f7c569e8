#include "faltung/masks.h"

#include <algorithm>
#include <utility>

#include "c_api/mask_arguments.hpp"
#include "core/layout.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

Counts to_counts(const faltung_counts& counts) { return {counts.tp, counts.fp, counts.fn, counts.tn}; }

CountOptions to_options(const faltung_count_options* pointer) {
  const faltung_count_options given = read_options(pointer);
  CountOptions options{.threshold = to_optional(given.threshold),
                       .ignore = to_optional(given.ignore),
                       .batch_axes = to_small(given.batch_axes, "batch_axes"),
                       .reference_threshold = to_optional(given.reference_threshold),
                       .labels = to_labels(given.labels, given.labels_count, "labels")};
  if (given.device != nullptr) options.device = given.device;
  return options;
}

ConfusionOptions to_options(const faltung_confusion_options* pointer) {
  const faltung_confusion_options given = read_options(pointer);
  ConfusionOptions options{.ignore = to_optional(given.ignore)};
  if (given.device != nullptr) options.device = given.device;
  return options;
}

/// Batch axes that the masks lack are left for `count_masks` to refuse.
void require_room(const faltung_counts* out, std::int64_t out_count, const Shape& shape, int batch_axes) {
  if (batch_axes < 0 || batch_axes > std::ssize(shape)) return;
  const std::int64_t items = element_count(std::span(shape).first(batch_axes));
  if (out_count != items) reject("out_count is {}; expected {}, the items of the batch", out_count, items);
  if (items > 0) non_null(out, "out");
}

/// The C struct with the lists that it points to.
class OwnedMatrix : public faltung_confusion_matrix {
 public:
  explicit OwnedMatrix(ConfusionMatrix matrix)
      : faltung_confusion_matrix{}, labels_(std::move(matrix.labels)) {
    pairs_.reserve(matrix.pairs.size());
    for (const LabelPair& pair : matrix.pairs)
      pairs_.push_back({pair.prediction, pair.reference, pair.count});
    labels = labels_.data();
    labels_count = std::ssize(labels_);
    pairs = pairs_.data();
    pairs_count = std::ssize(pairs_);
  }

 private:
  std::vector<std::int64_t> labels_;
  std::vector<faltung_label_pair> pairs_;
};

}  // namespace

double faltung_counts_dice(faltung_counts counts) { return to_counts(counts).dice(); }
double faltung_counts_iou(faltung_counts counts) { return to_counts(counts).iou(); }
double faltung_counts_precision(faltung_counts counts) { return to_counts(counts).precision(); }
double faltung_counts_recall(faltung_counts counts) { return to_counts(counts).recall(); }
double faltung_counts_specificity(faltung_counts counts) { return to_counts(counts).specificity(); }

faltung_mask_view faltung_plain_mask(faltung_view values) {
  return {.data = values, .is_packed = 0, .shape = values.shape, .rank = values.rank};
}

faltung_mask_view faltung_packed_mask(faltung_view bits, int64_t rank, const int64_t* shape) {
  return {.data = bits, .is_packed = 1, .shape = shape, .rank = rank};
}

faltung_status faltung_pack_mask(faltung_view mask, const faltung_pack_options* options,
                                 const faltung_stream* stream, faltung_array** result) {
  return create(result, "result", [&] {
    const faltung_pack_options given = read_options(options);
    return pack_mask(to_view(mask, "mask"), {.threshold = to_optional(given.threshold)}, to_stream(stream));
  });
}

faltung_status faltung_count_masks(faltung_mask_view prediction, faltung_mask_view reference,
                                   faltung_counts* out, int64_t out_count,
                                   const faltung_count_options* options, const faltung_stream* stream) {
  return guarded([&] {
    const MaskView predicted = to_mask(prediction, "prediction");
    const CountOptions chosen = to_options(options);
    require_room(out, out_count, predicted.shape(), chosen.batch_axes);
    std::ranges::transform(count_masks(predicted, to_mask(reference, "reference"), chosen, to_stream(stream)),
                           out, from_counts);
  });
}

faltung_status faltung_confusion_matrix_create(faltung_view prediction, faltung_view reference,
                                               const faltung_confusion_options* options,
                                               const faltung_stream* stream,
                                               faltung_confusion_matrix** matrix) {
  return store(matrix, "matrix", [&] {
    return new OwnedMatrix(confusion_matrix(to_view(prediction, "prediction"),
                                            to_view(reference, "reference"), to_options(options),
                                            to_stream(stream)));
  });
}

void faltung_confusion_matrix_destroy(faltung_confusion_matrix* matrix) {
  delete static_cast<OwnedMatrix*>(matrix);
}
