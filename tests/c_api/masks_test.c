#include "check.h"

static const uint8_t predicted[] = {1, 1, 0, 0, 2, 2, 2, 0, 0, 7};
static const int32_t actual[] = {1, 0, 0, 0, 2, 2, 9, 2, 0, 0};
static const int64_t shape[] = {2, 5};

static faltung_view prediction(void) { return faltung_host_view(predicted, FALTUNG_UINT8, 2, shape); }
static faltung_view reference(void) { return faltung_host_view(actual, FALTUNG_INT32, 2, shape); }

static int are(faltung_counts counts, int64_t tp, int64_t fp, int64_t fn, int64_t tn) {
  return counts.tp == tp && counts.fp == fp && counts.fn == fn && counts.tn == tn;
}

static void counts(void) {
  const faltung_mask_view first = faltung_plain_mask(prediction());
  const faltung_mask_view second = faltung_plain_mask(reference());
  faltung_counts found[2];
  CHECK_OK(faltung_count_masks(first, second, found, 1, NULL, NULL));
  CHECK(are(found[0], 4, 2, 1, 3));
  CHECK(faltung_counts_dice(found[0]) == 8.0 / 11 && faltung_counts_iou(found[0]) == 4.0 / 7);
  CHECK(faltung_counts_precision(found[0]) == 4.0 / 6 && faltung_counts_recall(found[0]) == 4.0 / 5);
  CHECK(faltung_counts_specificity(found[0]) == 3.0 / 5 && isnan(faltung_counts_dice((faltung_counts){0})));

  faltung_count_options rows = {.size = sizeof rows,
                                .threshold = &(double){2},
                                .ignore = &(int64_t){9},
                                .batch_axes = 1,
                                .device = "cpu"};
  CHECK_OK(faltung_count_masks(first, second, found, 2, &rows, NULL));
  CHECK(are(found[0], 1, 0, 0, 4) && are(found[1], 1, 1, 1, 1));
  CHECK_REFUSED(faltung_count_masks(first, second, found, 1, &rows, NULL), "out_count is 1; expected 2");
  CHECK_REFUSED(faltung_count_masks(first, second, NULL, 2, &rows, NULL), "'out' is a null pointer");
  rows.batch_axes = 3;
  CHECK_REFUSED(faltung_count_masks(first, second, found, 2, &rows, NULL), "batch_axes is 3");
  rows.batch_axes = (int64_t)1 << 32;
  CHECK_REFUSED(faltung_count_masks(first, second, found, 1, &rows, NULL), "batch_axes is 4294967296");
}

static void packing(void) {
  const faltung_pack_options options = {.size = sizeof options, .threshold = &(double){2}};
  faltung_array* packed = NULL;
  CHECK_OK(faltung_pack_mask(prediction(), &options, NULL, &packed));
  const faltung_view bits = faltung_array_view(packed);
  CHECK(bits.shape[0] == 2 && memcmp(bits.base, (uint8_t[]){0x70, 0x02}, 2) == 0);
  const faltung_mask_view second = faltung_plain_mask(reference());
  faltung_counts found;
  CHECK_OK(faltung_count_masks(faltung_packed_mask(bits, 2, shape), second, &found, 1, NULL, NULL));
  CHECK(are(found, 3, 1, 2, 4));
  CHECK_REFUSED(faltung_count_masks(faltung_packed_mask(bits, 2, NULL), second, &found, 1, NULL, NULL),
                "the shape of the packed prediction");
  faltung_array_destroy(packed);
}

static void confusion(void) {
  faltung_confusion_options options = {.size = sizeof options, .ignore = &(int64_t){9}};
  faltung_confusion_matrix* matrix = NULL;
  CHECK_OK(faltung_confusion_matrix_create(prediction(), reference(), &options, NULL, &matrix));
  const faltung_label_pair pairs[] = {{0, 0, 3}, {0, 2, 1}, {1, 0, 1}, {1, 1, 1}, {2, 2, 2}, {7, 0, 1}};
  CHECK(matrix->pairs_count == 6 && memcmp(matrix->pairs, pairs, sizeof pairs) == 0);
  CHECK(matrix->labels_count == 4 && matrix->labels[3] == 7);
  faltung_confusion_matrix_destroy(matrix);

  options.device = "cuda:99";
  CHECK_FAILS(faltung_confusion_matrix_create(prediction(), reference(), &options, NULL, &matrix),
              FALTUNG_ERROR_UNSUPPORTED, "cuda:99");
  CHECK(matrix == NULL);
  faltung_confusion_matrix_destroy(matrix);
}

static faltung_status compare(const faltung_compare_options* options, faltung_scores** scores) {
  return faltung_compare(faltung_plain_mask(prediction()), faltung_plain_mask(reference()), options, NULL,
                         scores);
}

static void default_scores(void) {
  faltung_scores* scores = NULL;
  CHECK_OK(compare(NULL, &scores));
  CHECK(faltung_scores_count(scores) == 4 && !faltung_scores_at(scores, 4) && !faltung_scores_at(scores, -1));
  const faltung_score* score = faltung_scores_at(scores, 1);
  CHECK(same_text(score->name, "2") && score->labels_count == 1 && score->labels[0] == 2);
  CHECK(are(score->counts, 2, 1, 1, 6) && score->distances == NULL);
  faltung_scores_destroy(scores);
  CHECK(faltung_scores_count(NULL) == 0 && faltung_scores_at(NULL, 0) == NULL);
}

static int stop(double done, void* calls) {
  ++*(int*)calls;
  return done < 0;
}

static void chosen_scores(void) {
  int64_t labels[105];
  for (int index = 0; index < 105; ++index) labels[index] = index + 1;
  faltung_region region = {"rare", (int64_t[]){7, 9}, 2};
  faltung_compare_options options = {.size = sizeof options,
                                     .labels = labels,
                                     .labels_count = 105,
                                     .regions = &region,
                                     .regions_count = 1,
                                     .spacing = (double[]){5, 0.5},
                                     .spacing_count = 2,
                                     .distances = 1,
                                     .tolerance = &(double){0}};
  faltung_scores* scores = NULL;
  CHECK_OK(compare(&options, &scores));
  const faltung_surface_distances* one = faltung_scores_at(scores, 0)->distances;
  CHECK(one->hd == 0.5 && fabs(one->hd95 - 0.475) < 1e-9 && one->assd == 0.5 / 3 && one->nsd == 2.0 / 3);
  CHECK(isinf(faltung_scores_at(scores, 6)->distances->hd) &&
        isnan(faltung_scores_at(scores, 7)->distances->hd));
  CHECK(same_text(faltung_scores_at(scores, 105)->name, "rare"));
  CHECK(faltung_scores_at(scores, 105)->distances->hd == 1.5);
  faltung_scores_destroy(scores);

  options.labels_count = 0;
  CHECK_OK(compare(&options, &scores));
  CHECK(faltung_scores_count(scores) == 1);
  faltung_scores_destroy(scores);

  int calls = 0;
  options.on_progress = stop;
  options.context = &calls;
  CHECK_FAILS(compare(&options, &scores), FALTUNG_ERROR_CANCELLED, "cancelled");
  CHECK(calls == 1 && scores == NULL);
  region.name = NULL;
  CHECK_REFUSED(compare(&options, &scores), "the name of region 0");
  options.regions_count = 0;
  CHECK_REFUSED(compare(&options, &scores), "regions_count is 0");
}

int main(void) {
  counts();
  packing();
  confusion();
  default_scores();
  chosen_scores();
}
