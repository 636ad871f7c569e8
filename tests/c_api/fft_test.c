#include "check.h"

typedef faltung_fft_options options;

/// Gives `out`, with the real and imaginary parts of the transform.
static float* transform(faltung_view input, options given, float* out) {
  given.size = sizeof given;
  given.device = "cpu";
  faltung_array* result = NULL;
  CHECK_OK(faltung_fft_new(input, &given, NULL, &result));
  const faltung_view view = faltung_array_view(result);
  memcpy(out, view.base, faltung_view_size(view) * faltung_size_of(view.type));
  faltung_array_destroy(result);
  return out;
}

static void each_option_has_its_effect(void) {
  const faltung_view line = faltung_host_view(FLOATS(1, 2, 3, 4), FALTUNG_FLOAT32, SHAPE(4));
  const faltung_view square = faltung_host_view(line.base, FALTUNG_FLOAT32, SHAPE(2, 2));
  float out[8];
  CHECK_FLOATS(transform(line, (options){0}, out), 10, 0, -2, 2, -2, 0, -2, -2);
  CHECK_FLOATS(transform(line, (options){.inverse = 1}, out), 2.5F, 0, -0.5F, -0.5F, -0.5F, 0, -0.5F, 0.5F);
  CHECK_FLOATS(transform(line, (options){.norm = FALTUNG_NORM_ORTHO}, out), 5, 0, -1, 1, -1, 0, -1, -1);
  CHECK_FLOATS(transform(line, (options){.shape = (int64_t[]){2}, .shape_count = 1}, out), 3, 0, -1, 0);
  CHECK_FLOATS(transform(square, (options){.axes = (int[]){0}, .axes_count = 1}, out), 4, 0, 6, 0, -2, 0, -2,
               0);
}

static void transforms_run_in_place(void) {
  const faltung_view data = faltung_host_view(FLOATS(1, 2, 3, 5), FALTUNG_COMPLEX64, SHAPE(2));
  CHECK_OK(faltung_fft(data, data, NULL, NULL));
  CHECK_FLOATS(data.base, 4, 7, -2, -3);
}

static void plans_run_and_describe_themselves(void) {
  const options given = {.size = sizeof given, .real = 1, .method = "native", .device = "cpu"};
  const faltung_view input = faltung_host_view(FLOATS(1, 2, 3, 4), FALTUNG_FLOAT32, SHAPE(4));
  faltung_fft_plan* plan = NULL;
  CHECK_OK(faltung_fft_plan_create(input, &given, &plan));
  const faltung_plan_info* info = faltung_fft_plan_info(plan);
  CHECK(info->output_rank == 1 && info->output_shape[0] == 3 && info->output_type == FALTUNG_COMPLEX64);
  CHECK(same_text(info->method, "native") && same_text(info->device, "cpu"));

  float out[6];
  CHECK_OK(faltung_fft_plan_run(
      plan, input, faltung_host_view(out, info->output_type, info->output_rank, info->output_shape), NULL));
  CHECK_FLOATS(out, 10, 0, -2, 2, -2, 0);
  faltung_array* result = NULL;
  CHECK_OK(faltung_fft_plan_run_new(plan, input, NULL, &result));
  CHECK_FLOATS(faltung_array_view(result).base, 10, 0, -2, 2, -2, 0);
  faltung_array_destroy(result);
  faltung_fft_plan_destroy(plan);
}

static void bad_problems_are_refused(void) {
  const faltung_view input = faltung_host_view(FLOATS(1, 2), FALTUNG_COMPLEX64, SHAPE(1));
  faltung_fft_plan* plan = NULL;
  CHECK_REFUSED(
      faltung_fft_plan_create(faltung_host_view(input.base, FALTUNG_COMPLEX64, SHAPE(0)), NULL, &plan), "0");
  CHECK_REFUSED(faltung_fft_plan_create(input, (&(options){.size = sizeof(options), .norm = 3}), &plan),
                "norm is 3");
  const options cufft_on_cpu = {.size = sizeof(options), .method = "cufft", .device = "cpu"};
  CHECK_FAILS(faltung_fft_plan_create(input, &cufft_on_cpu, &plan), FALTUNG_ERROR_UNSUPPORTED, "cufft");
}

int main(void) {
  each_option_has_its_effect();
  transforms_run_in_place();
  plans_run_and_describe_themselves();
  bad_problems_are_refused();
}
