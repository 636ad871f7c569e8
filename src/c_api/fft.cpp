#include "faltung/fft.h"

#include "c_api/plan.hpp"
#include "faltung/fft.hpp"

using namespace faltung;
using namespace faltung::c_api;

struct faltung_fft_plan {
  FftPlan plan;
  PlanDescription description = {};
};

namespace {

FftOptions to_options(const faltung_fft_options* pointer) {
  const faltung_fft_options given = read_options(pointer);
  FftOptions options{.inverse = given.inverse != 0,
                     .real = given.real != 0,
                     .axes = to_option_list(given.axes, given.axes_count, "axes"),
                     .shape = to_option_list(given.shape, given.shape_count, "shape"),
                     .norm = to_enum<Norm>(given.norm, FALTUNG_NORM_FORWARD, "norm")};
  read_planning_options(given, options);
  return options;
}

}  // namespace

faltung_status faltung_fft(faltung_view input, faltung_view out, const faltung_fft_options* options,
                           const faltung_stream* stream) {
  return guarded(
      [&] { fft(to_view(input, "input"), to_view(out, "out"), to_options(options), to_stream(stream)); });
}

faltung_status faltung_fft_new(faltung_view input, const faltung_fft_options* options,
                               const faltung_stream* stream, faltung_array** result) {
  return create(result, "result",
                [&] { return fft(to_view(input, "input"), to_options(options), to_stream(stream)); });
}

faltung_status faltung_fft_plan_create(faltung_view input, const faltung_fft_options* options,
                                       faltung_fft_plan** plan) {
  return create(plan, "plan", [&] { return FftPlan(to_view(input, "input"), to_options(options)); });
}

void faltung_fft_plan_destroy(faltung_fft_plan* plan) { delete plan; }

const faltung_plan_info* faltung_fft_plan_info(faltung_fft_plan* plan) {
  return value_or_zero([&] { return non_null(plan, "plan")->description.of(plan->plan); });
}

faltung_status faltung_fft_plan_run(faltung_fft_plan* plan, faltung_view input, faltung_view out,
                                    const faltung_stream* stream) {
  return guarded([&] {
    non_null(plan, "plan")->plan.run(to_view(input, "input"), to_view(out, "out"), to_stream(stream));
  });
}

faltung_status faltung_fft_plan_run_new(faltung_fft_plan* plan, faltung_view input,
                                        const faltung_stream* stream, faltung_array** result) {
  return create(result, "result",
                [&] { return non_null(plan, "plan")->plan.run(to_view(input, "input"), to_stream(stream)); });
}
