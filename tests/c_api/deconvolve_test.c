#include "check.h"

int main(void) {
  float samples[40] = {0};
  float restored[40];
  memcpy(samples + 19, FLOATS(25, 50, 25), 3 * sizeof(float));
  const faltung_view image = faltung_host_view(samples, FALTUNG_FLOAT32, SHAPE(40));
  const faltung_view out = faltung_host_view(restored, FALTUNG_FLOAT32, SHAPE(40));
  const faltung_view psf = faltung_host_view(FLOATS(0, 1, 2, 1, 0), FALTUNG_FLOAT32, SHAPE(5));
  const faltung_deconvolution_options options = {.size = sizeof options, .iterations = 60, .device = "cpu"};
  CHECK_OK(faltung_deconvolve(image, psf, out, &options, NULL));
  CHECK(fabsf(restored[20] - 100) < 1);

  faltung_deconvolution_plan* plan = NULL;
  CHECK_OK(faltung_deconvolution_plan_create(image, psf, &options, &plan));
  CHECK(same_text(faltung_deconvolution_plan_info(plan)->method, "richardson-lucy"));
  CHECK_OK(faltung_deconvolution_plan_find_iterations(plan, image, NULL));
  const faltung_deconvolution_report* report = faltung_deconvolution_plan_reports(plan, 0);
  CHECK(report->iterations > 0 && report->curve_count > 0);
  CHECK(faltung_deconvolution_plan_reports(plan, 1) == NULL);

  int64_t halo = 0;
  CHECK_OK(faltung_deconvolution_plan_halo(plan, &halo));
  CHECK(halo > 1);
  CHECK_REFUSED(faltung_deconvolution_plan_set_psf(plan, image, NULL), "the plan expects 5");
  CHECK_REFUSED(faltung_deconvolution_plan_set_iterations(plan, (int64_t[]){1, 2}, 2), "one for each");
  CHECK_OK(faltung_deconvolution_plan_set_totals(plan, &(faltung_sample_totals){.count = 40}, 1));
  CHECK_OK(faltung_deconvolution_plan_run(plan, image, out, NULL));
  CHECK(restored[20] == 0);
  faltung_deconvolution_plan_destroy(plan);
}
