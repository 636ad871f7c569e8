#pragma once

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "shared_plan.hpp"

namespace faltung::python {

/// The one event that the caller takes over is that of a call's last step.
inline Stream without_event(Stream stream) {
  stream.done = nullptr;
  return stream;
}

/// Binds what a plan of any operation says of itself.
template <class Plan>
nb::class_<SharedPlan<Plan>> bind_questions(nb::module_& module, const char* name) {
  using Shared = SharedPlan<Plan>;
  return nb::class_<Shared>(module, name)
      .def("is_busy", &Shared::is_busy)
      .def("is_in_a_graph", &Shared::is_in_a_graph)
      .def("explain", [](Shared& shared) { return shared.ask(&Plan::explain); })
      .def("summary", [](Shared& shared) { return shared.ask(&Plan::summary); })
      .def("output_shape", [](const Shared& shared) { return shared.plan().output_shape(); })
      .def("output_type",
           [](const Shared& shared) { return std::string(name_of(shared.plan().output_type())); })
      .def("method", [](Shared& shared) { return shared.ask(&Plan::method); })
      .def("device", [](const Shared& shared) { return shared.plan().device(); })
      .def("scratch_bytes", [](Shared& shared) { return shared.ask(&Plan::scratch_bytes); });
}

/// The same, and the run from one input to one output.
template <class Plan>
nb::class_<SharedPlan<Plan>> bind_plan(nb::module_& module, const char* name) {
  return bind_questions<Plan>(module, name)
      .def("run", [](SharedPlan<Plan>& shared, const HeldView& input, const HeldView& out, Queue& queue) {
        shared.run(out.view, queue, [&](Plan& plan, Stream on) { plan.run(input.view, out.view, on); });
      });
}

}  // namespace faltung::python
