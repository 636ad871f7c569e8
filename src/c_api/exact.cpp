#include "faltung/exact.h"

#include "c_api/plan.hpp"
#include "faltung/exact.hpp"

using namespace faltung;
using namespace faltung::c_api;

struct faltung_exact_plan {
  ExactPlan plan;
  PlanDescription description = {};
};

namespace {

ExactOptions to_options(const faltung_exact_options* pointer) {
  const faltung_exact_options given = read_options(pointer);
  ExactOptions options{.mode = to_enum<ExactMode>(given.mode, FALTUNG_EXACT_NEGACYCLIC, "mode")};
  if (given.modulus != 0) options.modulus = given.modulus;
  read_planning_options(given, options);
  return options;
}

}  // namespace

faltung_status faltung_convolve_exact(faltung_view a, faltung_view b, faltung_view out,
                                      const faltung_exact_options* options, const faltung_stream* stream) {
  return guarded([&] {
    convolve_exact(to_view(a, "a"), to_view(b, "b"), to_view(out, "out"), to_options(options),
                   to_stream(stream));
  });
}

faltung_status faltung_convolve_exact_new(faltung_view a, faltung_view b,
                                          const faltung_exact_options* options, const faltung_stream* stream,
                                          faltung_array** result) {
  return create(result, "result", [&] {
    return convolve_exact(to_view(a, "a"), to_view(b, "b"), to_options(options), to_stream(stream));
  });
}

faltung_status faltung_exact_plan_create(faltung_view a, faltung_view b, const faltung_exact_options* options,
                                         faltung_exact_plan** plan) {
  return create(plan, "plan",
                [&] { return ExactPlan(to_view(a, "a"), to_view(b, "b"), to_options(options)); });
}

void faltung_exact_plan_destroy(faltung_exact_plan* plan) { delete plan; }

const faltung_plan_info* faltung_exact_plan_info(faltung_exact_plan* plan) {
  return value_or_zero([&] { return non_null(plan, "plan")->description.of(plan->plan); });
}

faltung_status faltung_exact_plan_run(faltung_exact_plan* plan, faltung_view a, faltung_view out,
                                      const faltung_stream* stream) {
  return guarded(
      [&] { non_null(plan, "plan")->plan.run(to_view(a, "a"), to_view(out, "out"), to_stream(stream)); });
}

faltung_status faltung_exact_plan_run_new(faltung_exact_plan* plan, faltung_view a,
                                          const faltung_stream* stream, faltung_array** result) {
  return create(result, "result",
                [&] { return non_null(plan, "plan")->plan.run(to_view(a, "a"), to_stream(stream)); });
}

faltung_status faltung_exact_plan_replace(faltung_exact_plan* plan, faltung_view b,
                                          const faltung_stream* stream) {
  return guarded([&] { non_null(plan, "plan")->plan.replace(to_view(b, "b"), to_stream(stream)); });
}
