#include "check.h"

static float samples[] = {1, 2, 3};
static const int64_t length[] = {3};

static faltung_view line(float* first) { return faltung_host_view(first, FALTUNG_FLOAT32, 1, length); }

static faltung_status convert(faltung_view source, const faltung_stream* stream) {
  return faltung_convert(source, line(FLOATS(0, 0, 0)), NULL, stream);
}

static faltung_status convolve(faltung_convolution_options options) {
  options.size = sizeof options;
  return faltung_convolve(line(samples), line(samples), line(FLOATS(0, 0, 0)), &options, NULL);
}

static void older_options_end_at_their_size(void) {
  float out[3];
  const faltung_convert_options options = {.size = offsetof(faltung_convert_options, transpose),
                                           .offset = 10,
                                           .transpose_count = -1,
                                           .device = "unread"};
  CHECK_OK(faltung_convert(line(samples), line(out), &options, NULL));
  CHECK_FLOATS(out, 11, 12, 13);
}

static void newer_options_pass_unless_they_use_what_is_new(void) {
  float out[3];
  struct {
    faltung_convert_options known;
    int64_t unknown[2];
  } newer = {.known = {.size = sizeof newer, .offset = 20}};
  CHECK_OK(faltung_convert(line(samples), line(out), &newer.known, NULL));
  CHECK_FLOATS(out, 21, 22, 23);
  newer.unknown[1] = INT64_C(1) << 62;
  CHECK_FAILS(faltung_convert(line(samples), line(out), &newer.known, NULL), FALTUNG_ERROR_UNSUPPORTED,
              "newer");
}

static void impossible_sizes_are_refused(void) {
  const size_t sizes[] = {0, 4, 12, SIZE_MAX - 7};
  for (size_t index = 0; index < sizeof sizes / sizeof *sizes; ++index) {
    const faltung_convert_options options = {.size = sizes[index]};
    CHECK_REFUSED(faltung_convert(line(samples), line(FLOATS(0, 0, 0)), &options, NULL), "sizeof");
  }
}

static void bad_views_are_named(void) {
  CHECK_REFUSED(convert(line(NULL), NULL), "source: a view of 3 elements has a null pointer");
  CHECK_REFUSED(faltung_convert(line(samples), line(NULL), NULL, NULL), "out: ");
  CHECK_REFUSED(convert(faltung_host_view(samples, 0, 1, length), NULL), "source: the element type is 0");
  CHECK_REFUSED(convert(faltung_host_view(samples, FALTUNG_INT8, 1, NULL), NULL), "null pointer");
  CHECK_REFUSED(convert(faltung_host_view(samples, FALTUNG_INT8, -1, length), NULL), "-1 entries");
  CHECK_REFUSED(convert(faltung_host_view(samples, FALTUNG_INT8, 65, length), NULL), "65 entries");
  CHECK_REFUSED(convert(faltung_host_view(samples, FALTUNG_INT8, SHAPE(-3)), NULL), "negative");
  faltung_view nowhere = line(samples);
  nowhere.memory = 3;
  CHECK_REFUSED(convert(nowhere, NULL), "memory is 3");
}

static void bad_streams_are_refused(void) {
  int anything = 0;
  CHECK_OK(convert(line(samples), &(faltung_stream){0}));
  CHECK_REFUSED(convert(line(samples), &(faltung_stream){.memory = -1}), "memory is -1");
  CHECK_REFUSED(convert(line(samples), &(faltung_stream){.handle = &anything}), "contradict");
  CHECK_REFUSED(convert(line(samples), &(faltung_stream){.done = &anything}), "contradict");
}

static void bad_options_are_named(void) {
  typedef faltung_convolution_options options;
  CHECK_REFUSED(convolve((options){.mode = 3}), "mode is 3");
  CHECK_REFUSED(convolve((options){.boundary = -1}), "boundary is -1");
  CHECK_REFUSED(convolve((options){.nan = 3}), "nan is 3");
  CHECK_REFUSED(convolve((options){.effort = 2}), "effort is 2");
  CHECK_REFUSED(convolve((options){.dtype = 15}), "dtype is 15");
  CHECK_REFUSED(convolve((options){.origin_count = 1}), "origin has 1 entries, but is a null pointer");
  CHECK_REFUSED(convolve((options){.axes = (int[]){0}}), "axes_count is 0");
  CHECK_REFUSED(convolve((options){.method = "guess"}), "guess");
  CHECK_REFUSED(convolve((options){.device = "abacus"}), "abacus");
}

static void null_handles_are_refused(void) {
  const faltung_view view = line(samples);
  faltung_array* array = NULL;
  CHECK_REFUSED(faltung_array_create(FALTUNG_INT8, 1, length, NULL, &array), "'device'");
  CHECK_REFUSED(faltung_array_create(FALTUNG_INT8, 1, length, "cpu", NULL), "'array'");
  CHECK_REFUSED(convert(faltung_array_view(NULL), NULL), "source: ");
  CHECK_REFUSED(faltung_copy_to(view, NULL, NULL, &array), "'device'");
  CHECK_REFUSED(faltung_copy_to(view, "cpu", NULL, NULL), "'result'");
  CHECK_REFUSED(faltung_convert_new(view, NULL, NULL, NULL), "'result'");

  CHECK_REFUSED(faltung_convolve_new(view, view, NULL, NULL, NULL), "'result'");
  CHECK_REFUSED(faltung_convolution_plan_create(view, view, NULL, NULL), "'plan'");
  CHECK_REFUSED(faltung_convolution_plan_run(NULL, view, view, NULL), "'plan'");
  CHECK_REFUSED(faltung_convolution_plan_run_new(NULL, view, NULL, &array), "'plan'");
  CHECK_REFUSED(faltung_convolution_plan_adjoint(NULL, view, view, NULL), "'plan'");
  CHECK_REFUSED(faltung_convolution_plan_kernel_gradient(NULL, view, view, view, NULL), "'plan'");
  CHECK_REFUSED(faltung_convolution_plan_adjoint_new(NULL, view, NULL, &array), "'plan'");

  CHECK_REFUSED(faltung_fft_new(view, NULL, NULL, NULL), "'result'");
  CHECK(faltung_convolution_plan_info(NULL) == NULL && faltung_fft_plan_info(NULL) == NULL &&
        message_has("'plan'"));
  CHECK_REFUSED(faltung_fft_plan_create(view, NULL, NULL), "'plan'");
  CHECK_REFUSED(faltung_fft_plan_run(NULL, view, view, NULL), "'plan'");
  CHECK_REFUSED(faltung_fft_plan_run_new(NULL, view, NULL, &array), "'plan'");

  faltung_array_destroy(NULL);
  faltung_convolution_plan_destroy(NULL);
  faltung_fft_plan_destroy(NULL);
}

int main(void) {
  older_options_end_at_their_size();
  newer_options_pass_unless_they_use_what_is_new();
  impossible_sizes_are_refused();
  bad_views_are_named();
  bad_streams_are_refused();
  bad_options_are_named();
  null_handles_are_refused();
}
