#include "check.h"

typedef faltung_convolution_options options;

#define LINE(...) \
  faltung_host_view(FLOATS(__VA_ARGS__), FALTUNG_FLOAT32, SHAPE(sizeof FLOATS(__VA_ARGS__) / sizeof(float)))

/// Gives `out`, with the convolution of `image` and 1, 2, 5.
static float* convolve(faltung_view image, options given, float* out) {
  given.size = sizeof given;
  given.device = "cpu";
  faltung_array* result = NULL;
  CHECK_OK(faltung_convolve_new(image, LINE(1, 2, 5), &given, NULL, &result));
  const faltung_view view = faltung_array_view(result);
  memcpy(out, view.base, faltung_view_size(view) * sizeof(float));
  faltung_array_destroy(result);
  return out;
}

static void each_option_has_its_effect(void) {
  const faltung_view image = LINE(1, 2, 3, 4);
  float out[6];
  CHECK_FLOATS(convolve(image, (options){0}, out), 4, 12, 20, 23);
  CHECK_FLOATS(convolve(image, (options){.mode = FALTUNG_MODE_FULL}, out), 1, 4, 12, 20, 23, 20);
  CHECK_FLOATS(convolve(image, (options){.mode = FALTUNG_MODE_VALID}, out), 12, 20);
  CHECK_FLOATS(convolve(image, (options){.boundary = FALTUNG_BOUNDARY_WRAP}, out), 24, 12, 20, 24);
  CHECK_FLOATS(convolve(image, (options){.fill = 1}, out), 9, 12, 20, 24);
  CHECK_FLOATS(convolve(image, (options){.origin = (int64_t[]){1}, .origin_count = 1}, out), 12, 20, 23, 20);
  CHECK_FLOATS(convolve(image, (options){.correlate = 2}, out), 12, 20, 28, 11);
  CHECK_FLOATS(convolve(image, (options){.normalize = 1}, out), 0.5F, 1.5F, 2.5F, 2.875F);
  CHECK_FLOATS(convolve(LINE(1, NAN, 1), (options){.fill = 1, .nan = FALTUNG_NAN_INTERPOLATE}, out), 8, 8, 8);
  convolve(LINE(1, NAN, 1), (options){.fill = 1, .nan = FALTUNG_NAN_PRESERVE}, out);
  CHECK(out[0] == 8 && isnan(out[1]) && out[2] == 8);
  const faltung_view square = faltung_host_view(image.base, FALTUNG_FLOAT32, SHAPE(2, 2));
  CHECK_FLOATS(convolve(square, (options){.axes = (int[]){0}, .axes_count = 1}, out), 5, 8, 11, 18);

  uint8_t bytes[4];
  CHECK_OK(faltung_convolve(image, LINE(100), faltung_host_view(bytes, FALTUNG_UINT8, SHAPE(4)), NULL, NULL));
  CHECK(bytes[0] == 100 && bytes[3] == 255);
}

static void doubtful_requests_are_refused(void) {
  static float pixels[5 * 5 * 3];
  const faltung_view kernel = faltung_host_view(FLOATS(1, 1, 1, 1), FALTUNG_FLOAT32, SHAPE(2, 2));
  faltung_array* result = NULL;
  CHECK_REFUSED(faltung_convolve_new(faltung_host_view(pixels, FALTUNG_FLOAT32, SHAPE(5, 5, 3)), kernel, NULL,
                                     NULL, &result),
                "axes 0,1");
  options given = {.size = sizeof given, .normalize = 1};
  CHECK_REFUSED(faltung_convolve_new(LINE(1, 2), LINE(100, -99), &given, NULL, &result), "under 1%");
  given = (options){.size = sizeof given, .mode = FALTUNG_MODE_FULL, .nan = FALTUNG_NAN_PRESERVE};
  CHECK_REFUSED(faltung_convolve_new(LINE(1, 2), LINE(1), &given, NULL, &result), "mode same");
}

static void plans_describe_themselves(void) {
  options given = {.size = sizeof given,
                   .mode = FALTUNG_MODE_FULL,
                   .dtype = FALTUNG_INT16,
                   .method = "fft",
                   .device = "cpu"};
  faltung_convolution_plan* plan = NULL;
  CHECK_OK(faltung_convolution_plan_create(LINE(0, 0, 0, 0), LINE(1, 2, 5), &given, &plan));
  const faltung_plan_info* info = faltung_convolution_plan_info(plan);
  const char* const summary = info->summary;
  CHECK(info->output_rank == 1 && info->output_shape[0] == 6 && info->output_type == FALTUNG_INT16);
  CHECK(same_text(info->method, "fft") && same_text(info->device, "cpu") && info->scratch_bytes > 0);
  CHECK(strstr(summary, "on cpu") != NULL && strstr(info->explain, "candidates") != NULL);
  CHECK(faltung_convolution_plan_info(plan)->summary == summary);
  faltung_convolution_plan_destroy(plan);

  given.expected_runs = -1;
  CHECK_REFUSED(faltung_convolution_plan_create(LINE(0), LINE(1), &given, &plan), "expected_runs is -1");
  CHECK(plan == NULL);
}

static void plans_run_both_ways(void) {
  const options given = {.size = sizeof given, .mode = FALTUNG_MODE_VALID, .device = "cpu"};
  const faltung_view image = LINE(1, 2, 3, 4);
  const faltung_view out = LINE(0, 0);
  faltung_convolution_plan* plan = NULL;
  CHECK_OK(faltung_convolution_plan_create(image, LINE(1, 2, 5), &given, &plan));
  CHECK_REFUSED(faltung_convolution_plan_run(plan, LINE(1, 2, 3), out, NULL), "3");
  CHECK_OK(faltung_convolution_plan_run(plan, image, out, NULL));
  CHECK_FLOATS(out.base, 12, 20);
  CHECK_OK(faltung_convolution_plan_adjoint(plan, LINE(1, 0), image, NULL));
  CHECK_FLOATS(image.base, 5, 2, 1, 0);
  const faltung_view of_taps = LINE(0, 0, 0);
  CHECK_OK(faltung_convolution_plan_kernel_gradient(plan, LINE(1, 2, 3, 4), LINE(1, 10), of_taps, NULL));
  CHECK_FLOATS(of_taps.base, 43, 32, 21);

  faltung_array* forward = NULL;
  faltung_array* backward = NULL;
  CHECK_OK(faltung_convolution_plan_run_new(plan, LINE(0, 0, 0, 1), NULL, &forward));
  CHECK_OK(faltung_convolution_plan_adjoint_new(plan, faltung_array_view(forward), NULL, &backward));
  faltung_convolution_plan_destroy(plan);
  CHECK_FLOATS(faltung_array_view(forward).base, 0, 1);
  CHECK_FLOATS(faltung_array_view(backward).base, 0, 5, 2, 1);
  faltung_array_destroy(forward);
  faltung_array_destroy(backward);
}

static void plans_take_new_taps(void) {
  for (int64_t limit = 0; limit <= 1 << 24; limit += 1 << 24) {
    const options given = {.size = sizeof given, .device = "cpu", .memory_limit = limit};
    const faltung_view image = LINE(1, 2, 3, 4);
    const faltung_view out = LINE(0, 0, 0, 0);
    const faltung_stream stream = {0};
    faltung_convolution_plan* plan = NULL;
    CHECK_OK(faltung_convolution_plan_create(image, LINE(0, 1, 0), &given, &plan));
    CHECK_OK(faltung_convolution_plan_set_kernel(plan, LINE(1, 2, 5), &stream));
    CHECK_REFUSED(faltung_convolution_plan_set_kernel(plan, LINE(1, 2), NULL),
                  "is 2, but the plan is for one of 3");
    CHECK_REFUSED(faltung_convolution_plan_set_kernel(plan, LINE(1, NAN, 1), NULL), "finite");
    CHECK_REFUSED(faltung_convolution_plan_set_kernel(NULL, LINE(1, 2, 5), NULL), "plan");
    CHECK_OK(faltung_convolution_plan_run(plan, image, out, NULL));
    CHECK_FLOATS(out.base, 4, 12, 20, 23);
    faltung_convolution_plan_destroy(plan);
  }
}

static void kernels_come_in_stacks(void) {
  const options given = {.size = sizeof given, .axes = (int[]){-1}, .axes_count = 1, .device = "cpu"};
  const faltung_view stack = faltung_host_view(FLOATS(1, 2, 5, 0, 3, 0), FALTUNG_FLOAT32, SHAPE(2, 3));
  const faltung_view line = LINE(1, 2, 3, 4);
  float out[8];
  CHECK_OK(faltung_convolve(line, stack, faltung_host_view(out, FALTUNG_FLOAT32, SHAPE(2, 4)), &given, NULL));
  CHECK_FLOATS(out, 4, 12, 20, 23, 3, 6, 9, 12);
  CHECK_OK(faltung_convolve(faltung_host_view(line.base, FALTUNG_FLOAT32, SHAPE(2, 2)), stack,
                            faltung_host_view(out, FALTUNG_FLOAT32, SHAPE(2, 2)), &given, NULL));
  CHECK_FLOATS(out, 4, 9, 9, 12);
  faltung_array* result = NULL;
  CHECK_REFUSED(faltung_convolve_new(faltung_host_view(line.base, FALTUNG_FLOAT32, SHAPE(4, 1)), stack,
                                     &given, NULL, &result),
                "2 kernels meet 4 items");
}

typedef struct {
  double done;
  double stop_at;
} watcher;

static int watch(double done, void* context) {
  watcher* state = context;
  state->done = done;
  return done < state->stop_at;
}

static void progress_is_reported_and_can_cancel(void) {
  static float pixels[2][512 * 512];
  const faltung_view image = faltung_host_view(pixels[0], FALTUNG_FLOAT32, SHAPE(512, 512));
  const faltung_view out = faltung_host_view(pixels[1], FALTUNG_FLOAT32, SHAPE(512, 512));
  watcher state = {.stop_at = 2};
  const options given = {.size = sizeof given,
                         .device = "cpu",
                         .memory_limit = 1 << 19,
                         .on_progress = watch,
                         .context = &state};
  CHECK_OK(faltung_convolve(image, LINE(1, 2, 5), out, &given, NULL));
  CHECK(state.done == 1);
  state.stop_at = 0.01;
  CHECK_FAILS(faltung_convolve(image, LINE(1, 2, 5), out, &given, NULL), FALTUNG_ERROR_CANCELLED, "cancel");
  CHECK(state.done > 0 && state.done < 1);
}

static void kernels_may_be_described(void) {
  const faltung_view image = LINE(3, 6, 9, 12);
  float values[4];
  const faltung_view out = faltung_host_view(values, FALTUNG_FLOAT32, SHAPE(4));
  options given = {.size = sizeof given, .device = "cpu"};
  faltung_kernel* kernel = NULL;
  CHECK_OK(faltung_kernel_box((int64_t[]){2}, 0, &kernel));
  CHECK_OK(faltung_convolve_with(image, kernel, out, &given, NULL));
  CHECK_FLOATS(values, 4.5F, 7.5F, 10.5F, 12);
  given.boundary = FALTUNG_BOUNDARY_CONSTANT;
  faltung_convolution_plan* plan = NULL;
  CHECK_OK(faltung_convolution_plan_create_with(image, kernel, &given, &plan));
  faltung_kernel_destroy(kernel);
  CHECK_OK(faltung_convolution_plan_run(plan, image, out, NULL));
  CHECK_FLOATS(values, 4.5F, 7.5F, 10.5F, 6);

  CHECK_OK(faltung_kernel_separable((const double*[]){(double[]){1, -1}}, (int64_t[]){2}, 1, &kernel));
  CHECK_OK(faltung_convolution_plan_set_kernel_with(plan, kernel, NULL));
  faltung_kernel_destroy(kernel);
  CHECK_OK(faltung_convolution_plan_run(plan, image, out, NULL));
  CHECK_FLOATS(values, 3, 3, 3, -12);
  faltung_convolution_plan_destroy(plan);

  faltung_array* result = NULL;
  const faltung_gaussian_options cut = {.size = sizeof cut, .truncate = 2};
  CHECK_OK(faltung_kernel_gaussian((double[]){0, 1}, 2, &cut, &kernel));
  CHECK_OK(faltung_kernel_taps_new(kernel, 2, &result));
  CHECK(faltung_view_size(faltung_array_view(result)) == 5);
  faltung_array_destroy(result);
  CHECK_REFUSED(faltung_convolve_with_new(image, kernel, NULL, NULL, &result), "widths for 2 axes");
  faltung_kernel_destroy(kernel);
  CHECK_REFUSED(faltung_kernel_disk((double[]){-1}, NULL, 0, &kernel), "radius is -1");

  faltung_widefield_options optics = {sizeof optics,  1.4, 520, 1.515, (double[]){250, 100, 100}, 3,
                                      (int64_t[]){5}, 1};
  CHECK_OK(faltung_kernel_widefield(&optics, &kernel));
  CHECK_OK(faltung_kernel_taps_new(kernel, 3, &result));
  CHECK(faltung_view_size(faltung_array_view(result)) == 125);
  faltung_array_destroy(result);
  faltung_kernel_destroy(kernel);
  optics.index = 1.333;
  CHECK_REFUSED(faltung_kernel_widefield(&optics, &kernel), "na is 1.4");
}

int main(void) {
  each_option_has_its_effect();
  doubtful_requests_are_refused();
  plans_describe_themselves();
  plans_run_both_ways();
  plans_take_new_taps();
  kernels_come_in_stacks();
  kernels_may_be_described();
  progress_is_reported_and_can_cancel();
}
