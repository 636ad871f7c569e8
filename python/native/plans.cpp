// Options arrive as the named tuples of faltung/_options.py, whose members have the right types already.

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings.hpp"
#include "faltung/convert.hpp"
#include "faltung/convolve.hpp"
#include "faltung/exact.hpp"
#include "faltung/fft.hpp"
#include "faltung/multiply.hpp"
#include "shared_plan.hpp"

namespace faltung::python {
namespace {

template <class T>
void read(nb::handle options, const char* name, T& value) {
  value = nb::cast<T>(options.attr(name));
}

/// `choices` are in the order of the enumerators.
template <class Enum>
void read(nb::handle options, const char* name, Enum& value,
          std::initializer_list<std::string_view> choices) {
  const auto given = nb::cast<std::string>(options.attr(name));
  const auto* const found = std::ranges::find(choices, given);
  if (found == choices.end())
    reject("unknown {} '{}'; expected one of {}", name, given, fmt::join(choices, ", "));
  value = static_cast<Enum>(found - choices.begin());
}

template <class Options>
void read_planning(nb::handle given, Options& options) {
  read(given, "method", options.method);
  read(given, "device", options.device);
  read(given, "effort", options.effort, {"estimate", "measure"});
  read(given, "expected_runs", options.expected_runs);
}

ConvolutionOptions convolution_options(nb::handle given) {
  ConvolutionOptions options;
  read(given, "mode", options.mode, {"same", "full", "valid"});
  read(given, "boundary", options.boundary, {"constant", "nearest", "reflect", "mirror", "wrap"});
  read(given, "fill", options.fill);
  read(given, "origin", options.origin);
  read(given, "axes", options.axes);
  read(given, "correlate", options.correlate);
  read(given, "normalize", options.normalize);
  read(given, "nan", options.nan, {"propagate", "interpolate", "preserve"});
  read(given, "memory_limit", options.memory_limit);
  if (const auto type = nb::cast<std::optional<std::string>>(given.attr("dtype")))
    options.dtype = parse_element_type(*type);
  read_planning(given, options);
  return options;
}

FftOptions fft_options(nb::handle given) {
  FftOptions options;
  read(given, "inverse", options.inverse);
  read(given, "real", options.real);
  read(given, "axes", options.axes);
  read(given, "shape", options.shape);
  read(given, "norm", options.norm, {"backward", "ortho", "forward"});
  read_planning(given, options);
  return options;
}

ExactOptions exact_options(nb::handle given) {
  ExactOptions options;
  read(given, "mode", options.mode, {"full", "same", "valid", "cyclic", "negacyclic"});
  read(given, "modulus", options.modulus);
  read_planning(given, options);
  return options;
}

template <class Plan>
nb::class_<SharedPlan<Plan>> bind_plan(nb::module_& module, const char* name) {
  using Shared = SharedPlan<Plan>;
  return nb::class_<Shared>(module, name)
      .def("run",
           [](Shared& shared, const HeldView& input, const HeldView& out, Queue& queue) {
             shared.run(out.view, queue, [&](Plan& plan, Stream on) { plan.run(input.view, out.view, on); });
           })
      .def("is_busy", &Shared::is_busy)
      .def("explain", [](const Shared& shared) { return shared.plan().explain(); })
      .def("summary", [](const Shared& shared) { return shared.plan().summary(); })
      .def("output_shape", [](const Shared& shared) { return shared.plan().output_shape(); })
      .def("output_type",
           [](const Shared& shared) { return std::string(name_of(shared.plan().output_type())); })
      .def("method", [](const Shared& shared) { return shared.plan().method(); })
      .def("device", [](const Shared& shared) { return shared.plan().device(); })
      .def("scratch_bytes", [](Shared& shared) {
        std::int64_t bytes = 0;
        shared.use([&](const Plan& plan) { bytes = plan.scratch_bytes(); });
        return bytes;
      });
}

void run_adjoint(SharedPlan<ConvolutionPlan>& shared, const HeldView& result, const HeldView& out,
                 Queue& queue) {
  shared.run(out.view, queue,
             [&](ConvolutionPlan& plan, Stream stream) { plan.adjoint(result.view, out.view, stream); });
}

void run_with(SharedPlan<ExactPlan>& shared, const HeldView& a, const HeldView& b, const HeldView& out,
              Queue& queue) {
  shared.run(out.view, queue, [&](ExactPlan& plan, Stream stream) {
    // The one event that the caller takes over is that of the run.
    Stream without_event = stream;
    without_event.done = nullptr;
    plan.replace(b.view, without_event);
    plan.run(a.view, out.view, stream);
  });
}

void run_product(nb::handle given, const HeldView& a, const HeldView& b, const HeldView& out) {
  MultiplyOptions options{.expected_runs = 1};
  read(given, "method", options.method);
  read(given, "device", options.device);
  call_library([&] { MultiplyPlan(a.view, b.view, options).run(a.view, b.view, out.view); });
}

void run_conversion(nb::handle given, const HeldView& source, const HeldView& out, Queue& queue) {
  ConvertOptions options;
  read(given, "scale", options.scale);
  read(given, "offset", options.offset);
  read(given, "transpose", options.transpose);
  read(given, "device", options.device);
  call_library([&] { convert(source.view, out.view, options, queue.stream_for(out.view)); });
}

}  // namespace

void bind_plans(nb::module_& module) {
  bind_plan<ConvolutionPlan>(module, "ConvolutionPlan")
      .def("__init__",
           [](SharedPlan<ConvolutionPlan>* self, const HeldView& image, const HeldView& kernel,
              nb::handle options) {
             new (self) SharedPlan<ConvolutionPlan>(image.view, kernel.view, convolution_options(options));
           })
      .def("adjoint", run_adjoint);
  bind_plan<FftPlan>(module, "FftPlan")
      .def("__init__", [](SharedPlan<FftPlan>* self, const HeldView& input, nb::handle options) {
        new (self) SharedPlan<FftPlan>(input.view, fft_options(options));
      });
  bind_plan<ExactPlan>(module, "ExactPlan")
      .def("__init__",
           [](SharedPlan<ExactPlan>* self, const HeldView& a, const HeldView& b, nb::handle options) {
             new (self) SharedPlan<ExactPlan>(a.view, b.view, exact_options(options));
           })
      .def("run_with", run_with);
  module.def("multiply", run_product);
  module.def("convert", run_conversion);
}

}  // namespace faltung::python
