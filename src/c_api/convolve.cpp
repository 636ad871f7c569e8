#include "faltung/convolve.h"

#include "c_api/kernels.hpp"
#include "c_api/plan.hpp"
#include "faltung/convolve.hpp"

using namespace faltung;
using namespace faltung::c_api;

struct faltung_convolution_plan {
  ConvolutionPlan plan;
  PlanDescription description = {};
};

namespace {

std::optional<Boundary> to_boundary(faltung_boundary boundary) {
  if (boundary == FALTUNG_BOUNDARY_DEFAULT) return {};
  if (boundary == FALTUNG_BOUNDARY_CONSTANT) return Boundary::constant;
  return to_enum<Boundary>(boundary, FALTUNG_BOUNDARY_CONSTANT, "boundary");
}

ConvolutionOptions to_options(const faltung_convolution_options* pointer) {
  const faltung_convolution_options given = read_options(pointer);
  ConvolutionOptions options{.mode = to_enum<Mode>(given.mode, FALTUNG_MODE_VALID, "mode"),
                             .boundary = to_boundary(given.boundary),
                             .fill = given.fill,
                             .origin = to_option_list(given.origin, given.origin_count, "origin"),
                             .axes = to_option_list(given.axes, given.axes_count, "axes"),
                             .correlate = given.correlate != 0,
                             .normalize = given.normalize != 0,
                             .nan = to_enum<NanPolicy>(given.nan, FALTUNG_NAN_PRESERVE, "nan"),
                             .dtype = to_dtype(given.dtype),
                             .memory_limit = given.memory_limit};
  read_planning_options(given, options);
  options.on_progress = to_callback(given.on_progress, given.context);
  return options;
}

}  // namespace

faltung_status faltung_convolve(faltung_view image, faltung_view kernel, faltung_view out,
                                const faltung_convolution_options* options, const faltung_stream* stream) {
  return guarded([&] {
    convolve(to_view(image, "image"), to_view(kernel, "kernel"), to_view(out, "out"), to_options(options),
             to_stream(stream));
  });
}

faltung_status faltung_convolve_new(faltung_view image, faltung_view kernel,
                                    const faltung_convolution_options* options, const faltung_stream* stream,
                                    faltung_array** result) {
  return create(result, "result", [&] {
    return convolve(to_view(image, "image"), to_view(kernel, "kernel"), to_options(options),
                    to_stream(stream));
  });
}

faltung_status faltung_convolution_plan_create(faltung_view image, faltung_view kernel,
                                               const faltung_convolution_options* options,
                                               faltung_convolution_plan** plan) {
  return create(plan, "plan", [&] {
    return ConvolutionPlan(to_view(image, "image"), to_view(kernel, "kernel"), to_options(options));
  });
}

faltung_status faltung_convolve_with(faltung_view image, const faltung_kernel* kernel, faltung_view out,
                                     const faltung_convolution_options* options,
                                     const faltung_stream* stream) {
  return guarded([&] {
    convolve(to_view(image, "image"), non_null(kernel, "kernel")->kernel, to_view(out, "out"),
             to_options(options), to_stream(stream));
  });
}

faltung_status faltung_convolve_with_new(faltung_view image, const faltung_kernel* kernel,
                                         const faltung_convolution_options* options,
                                         const faltung_stream* stream, faltung_array** result) {
  return create(result, "result", [&] {
    return convolve(to_view(image, "image"), non_null(kernel, "kernel")->kernel, to_options(options),
                    to_stream(stream));
  });
}

faltung_status faltung_convolution_plan_create_with(faltung_view image, const faltung_kernel* kernel,
                                                    const faltung_convolution_options* options,
                                                    faltung_convolution_plan** plan) {
  return create(plan, "plan", [&] {
    return ConvolutionPlan(to_view(image, "image"), non_null(kernel, "kernel")->kernel, to_options(options));
  });
}

faltung_status faltung_convolution_plan_set_kernel_with(faltung_convolution_plan* plan,
                                                        const faltung_kernel* kernel,
                                                        const faltung_stream* stream) {
  return guarded([&] {
    non_null(plan, "plan")->plan.set_kernel(non_null(kernel, "kernel")->kernel, to_stream(stream));
  });
}

void faltung_convolution_plan_destroy(faltung_convolution_plan* plan) { delete plan; }

const faltung_plan_info* faltung_convolution_plan_info(faltung_convolution_plan* plan) {
  return value_or_zero([&] { return non_null(plan, "plan")->description.of(plan->plan); });
}

faltung_status faltung_convolution_plan_set_kernel(faltung_convolution_plan* plan, faltung_view kernel,
                                                   const faltung_stream* stream) {
  return guarded(
      [&] { non_null(plan, "plan")->plan.set_kernel(to_view(kernel, "kernel"), to_stream(stream)); });
}

faltung_status faltung_convolution_plan_run(faltung_convolution_plan* plan, faltung_view image,
                                            faltung_view out, const faltung_stream* stream) {
  return guarded([&] {
    non_null(plan, "plan")->plan.run(to_view(image, "image"), to_view(out, "out"), to_stream(stream));
  });
}

faltung_status faltung_convolution_plan_run_new(faltung_convolution_plan* plan, faltung_view image,
                                                const faltung_stream* stream, faltung_array** result) {
  return create(result, "result",
                [&] { return non_null(plan, "plan")->plan.run(to_view(image, "image"), to_stream(stream)); });
}

faltung_status faltung_convolution_plan_adjoint(faltung_convolution_plan* plan, faltung_view input,
                                                faltung_view out, const faltung_stream* stream) {
  return guarded([&] {
    non_null(plan, "plan")->plan.adjoint(to_view(input, "input"), to_view(out, "out"), to_stream(stream));
  });
}

faltung_status faltung_convolution_plan_kernel_gradient(faltung_convolution_plan* plan, faltung_view image,
                                                        faltung_view cotangent, faltung_view out,
                                                        const faltung_stream* stream) {
  return guarded([&] {
    non_null(plan, "plan")
        ->plan.kernel_gradient(to_view(image, "image"), to_view(cotangent, "cotangent"), to_view(out, "out"),
                               to_stream(stream));
  });
}

faltung_status faltung_convolution_plan_adjoint_new(faltung_convolution_plan* plan, faltung_view input,
                                                    const faltung_stream* stream, faltung_array** result) {
  return create(result, "result", [&] {
    return non_null(plan, "plan")->plan.adjoint(to_view(input, "input"), to_stream(stream));
  });
}
