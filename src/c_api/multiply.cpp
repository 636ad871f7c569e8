#include "faltung/multiply.h"

#include "c_api/plan.hpp"
#include "faltung/multiply.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

MultiplyOptions to_options(const faltung_multiply_options* pointer) {
  const faltung_multiply_options given = read_options(pointer);
  if (given.reserved != 0) fail(ErrorKind::unsupported, "the option 'reserved' is set; expected 0");
  MultiplyOptions options;
  read_planning_options(given, options);
  return options;
}

}  // namespace

struct faltung_multiply_plan {
  MultiplyPlan plan;
  PlanDescription description = {};
};

faltung_status faltung_multiply(faltung_integer_view a, faltung_integer_view b,
                                const faltung_multiply_options* options, const faltung_stream* stream,
                                faltung_integer* product) {
  return store(product, "product", [&] {
    const Integer result =
        multiply({to_view(a.limbs, "a"), a.is_negative != 0}, {to_view(b.limbs, "b"), b.is_negative != 0},
                 to_options(options), to_stream(stream));
    return faltung_integer{new faltung_array{result.limbs}, result.is_negative ? 1 : 0};
  });
}

faltung_status faltung_multiply_plan_create(faltung_view a, faltung_view b,
                                            const faltung_multiply_options* options,
                                            faltung_multiply_plan** plan) {
  return create(plan, "plan",
                [&] { return MultiplyPlan(to_view(a, "a"), to_view(b, "b"), to_options(options)); });
}

void faltung_multiply_plan_destroy(faltung_multiply_plan* plan) { delete plan; }

const faltung_plan_info* faltung_multiply_plan_info(faltung_multiply_plan* plan) {
  return value_or_zero([&] { return non_null(plan, "plan")->description.of(plan->plan); });
}

faltung_status faltung_multiply_plan_run(faltung_multiply_plan* plan, faltung_view a, faltung_view b,
                                         faltung_view out, const faltung_stream* stream) {
  return guarded([&] {
    non_null(plan, "plan")
        ->plan.run(to_view(a, "a"), to_view(b, "b"), to_view(out, "out"), to_stream(stream));
  });
}

faltung_status faltung_multiply_plan_run_new(faltung_multiply_plan* plan, faltung_view a, faltung_view b,
                                             const faltung_stream* stream, faltung_array** result) {
  return create(result, "result", [&] {
    return non_null(plan, "plan")->plan.run(to_view(a, "a"), to_view(b, "b"), to_stream(stream));
  });
}
