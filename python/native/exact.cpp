#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "bind_plan.hpp"
#include "faltung/exact.hpp"
#include "faltung/multiply.hpp"
#include "options.hpp"

namespace faltung::python {
namespace {

ExactOptions exact_options(nb::handle given) {
  ExactOptions options;
  read(given, "mode", options.mode, {"full", "same", "valid", "cyclic", "negacyclic"});
  read(given, "modulus", options.modulus);
  read_planning(given, options);
  return options;
}

void run_with(SharedPlan<ExactPlan>& shared, const HeldView& a, const HeldView& b, const HeldView& out,
              Queue& queue) {
  shared.run(out.view, queue, [&](ExactPlan& plan, Stream stream) {
    plan.replace(b.view, without_event(stream));
    plan.run(a.view, out.view, stream);
  });
}

void run_product(nb::handle given, const HeldView& a, const HeldView& b, const HeldView& out) {
  MultiplyOptions options{.expected_runs = 1};
  read(given, "method", options.method);
  read(given, "device", options.device);
  call_library([&] { MultiplyPlan(a.view, b.view, options).run(a.view, b.view, out.view); });
}

}  // namespace

void bind_exact(nb::module_& module) {
  bind_plan<ExactPlan>(module, "ExactPlan")
      .def("__init__",
           [](SharedPlan<ExactPlan>* self, const HeldView& a, const HeldView& b, nb::handle options) {
             new (self) SharedPlan<ExactPlan>(a.view, b.view, exact_options(options));
           })
      .def("run_with", run_with);
  module.def("multiply", run_product);
}

}  // namespace faltung::python
