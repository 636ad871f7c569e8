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
  CHECK_REFUSED(faltung_count_masks(first, second, found, 2, &rows, NULL), "reference_threshold");
  rows.labels = (int64_t[]){1};
  rows.labels_count = 1;
  CHECK_OK(faltung_count_masks(first, second, found, 2, &rows, NULL));
  CHECK(are(found[0], 0, 1, 1, 3) && are(found[1], 0, 2, 0, 2));
  rows.reference_threshold = &(double){2};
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

static void conventions_and_instances(void) {
  faltung_tolerance own[] = {{"1", 0.5}, {"1", 1}};
  faltung_compare_options options = {.size = sizeof options,
                                     .distances = 1,
                                     .convention = FALTUNG_CONVENTION_MEDPY,
                                     .instances = FALTUNG_INSTANCES_COMPONENTS,
                                     .tolerances = own,
                                     .tolerances_count = 1};
  faltung_scores* scores = NULL;
  CHECK_OK(compare(&options, &scores));
  const faltung_score* one = faltung_scores_at(scores, 0);
  CHECK(one->convention == FALTUNG_CONVENTION_MEDPY && one->reference_rule == FALTUNG_RULE_LABELS);
  CHECK(fabs(one->distances->hd95 - 0.9) < 1e-9 && one->distances->nsd == 2.0 / 3);
  CHECK(one->instances->instance_tp == 0 && one->instances->instance_fp == 1 &&
        isinf(one->instances->instance_hd95));
  faltung_scores_destroy(scores);

  options.instances = FALTUNG_INSTANCES_BRATS;
  options.lesions = &(faltung_lesion_rules){.dilation = 0, .least_volume = 0, .penalty = 99};
  CHECK_OK(compare(&options, &scores));
  CHECK(faltung_scores_at(scores, 0)->instances->instance_dice == 2.0 / 3);
  CHECK(faltung_scores_at(scores, 3)->instances->instance_hd95 == 99);
  faltung_scores_destroy(scores);

  options.tolerances_count = 2;
  CHECK_REFUSED(compare(&options, &scores), "two tolerances");
  own[1].name = "liver";
  CHECK_REFUSED(compare(&options, &scores), "no score can have that name");
  options.convention = 3;
  CHECK_REFUSED(compare(&options, &scores), "convention is 3");

  // A program that was built before these fields existed.
  options.size = offsetof(faltung_compare_options, convention);
  CHECK_OK(compare(&options, &scores));
  CHECK(faltung_scores_at(scores, 0)->instances == NULL && faltung_scores_at(scores, 0)->distances->nsd == 1);
  faltung_scores_destroy(scores);
}

static void batches_and_channels(void) {
  faltung_compare_options options = {.size = sizeof options,
                                     .threshold = &(double){1},
                                     .reference_threshold = &(double){2},
                                     .batch_axes = 1};
  faltung_scores* scores = NULL;
  CHECK_OK(compare(&options, &scores));
  const faltung_score* last = faltung_scores_at(scores, 1);
  CHECK(last->item == 1 && last->reference_rule == FALTUNG_RULE_REFERENCE_THRESHOLD &&
        are(last->counts, 2, 1, 1, 1));
  faltung_scores_destroy(scores);

  options.channel_axis = &(int64_t){-2};
  CHECK_REFUSED(compare(&options, &scores), "channel_axis is -2");
  options.batch_axes = 0;
  CHECK_OK(compare(&options, &scores));
  CHECK(faltung_scores_count(scores) == 1 && are(faltung_scores_at(scores, 0)->counts, 2, 1, 1, 1));
  faltung_scores_destroy(scores);
}

static void components(void) {
  const faltung_component_options options = {
      .size = sizeof options, .threshold = &(double){2}, .device = "cpu"};
  faltung_components* found = NULL;
  CHECK_OK(faltung_label_components(faltung_plain_mask(prediction()), &options, NULL, &found));
  const int32_t numbers[] = {0, 0, 0, 0, 1, 2, 2, 0, 0, 1};
  CHECK(found->count == 2 && found->numbers.type == FALTUNG_INT32 && found->numbers.shape[1] == 5);
  CHECK(memcmp(found->numbers.base, numbers, sizeof numbers) == 0);
  faltung_components_destroy(found);
}

static void grids(void) {
  const double steps[] = {3, 2};
  faltung_voxel_grid own = {shape, 2, steps, (double[]){0, 1, 0, 1, 0, 0}, NULL, "mine"};
  const faltung_voxel_grid turned = {
      (int64_t[]){5, 2}, 2, (double[]){2, 3}, (double[]){-1, 0, 0, 0, 1, 0}, (double[]){8, 0, 0}, NULL};
  faltung_grid_alignment* alignment = NULL;
  CHECK_OK(faltung_align_grids(own, turned, NULL, &alignment));
  CHECK(alignment->is_by_position && alignment->axes_count == 2 && alignment->axes[0] == 1);
  CHECK(alignment->is_flipped[0] && !alignment->is_flipped[1] && alignment->spacing[0] == 2);
  int64_t extents[2];
  int64_t strides[2];
  faltung_view view;
  uint8_t voxels[10];
  CHECK_OK(faltung_reoriented(prediction(), alignment, extents, strides, &view));
  CHECK_OK(faltung_copy(view, faltung_host_view(voxels, FALTUNG_UINT8, 2, turned.shape), NULL));
  CHECK(memcmp(voxels, (uint8_t[]){2, 7, 0, 0, 0, 0, 1, 2, 1, 2}, sizeof voxels) == 0);
  CHECK_REFUSED(faltung_reoriented(faltung_host_view(voxels, FALTUNG_UINT8, 1, shape), alignment, extents,
                                   strides, &view),
                "not made for");
  faltung_grid_alignment_destroy(alignment);

  const faltung_align_options by_index = {.size = sizeof by_index, .ignore_geometry = 1};
  CHECK_REFUSED(faltung_align_grids(own, turned, &by_index, &alignment), "transpose one");
  own.origin = (double[]){0, 0, 7};
  CHECK_REFUSED(faltung_align_grids(own, turned, NULL, &alignment),
                "mine is not on the grid of the reference");
  own.spacing = NULL;
  CHECK_REFUSED(faltung_align_grids(own, turned, NULL, &alignment), "no direction without a spacing");
  CHECK(alignment == NULL);
}

int main(void) {
  counts();
  packing();
  confusion();
  default_scores();
  chosen_scores();
  conventions_and_instances();
  batches_and_channels();
  components();
  grids();
}
