#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "faltung/convert.hpp"
#include "options.hpp"
#include "shared_plan.hpp"

namespace faltung::python {
namespace {

void run_conversion(nb::handle given, const HeldView& source, const HeldView& out, Queue& queue) {
  ConvertOptions options;
  read(given, "scale", options.scale);
  read(given, "offset", options.offset);
  read(given, "transpose", options.transpose);
  read(given, "device", options.device);
  call_library([&] { convert(source.view, out.view, options, queue.stream_for(out.view)); });
}

}  // namespace

void bind_conversion(nb::module_& module) { module.def("convert", run_conversion); }

}  // namespace faltung::python
