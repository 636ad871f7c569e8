#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "bind_plan.hpp"
#include "faltung/fft.hpp"
#include "options.hpp"

namespace faltung::python {
namespace {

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

}  // namespace

void bind_fft(nb::module_& module) {
  bind_plan<FftPlan>(module, "FftPlan")
      .def("__init__", [](SharedPlan<FftPlan>* self, const HeldView& input, nb::handle options) {
        new (self) SharedPlan<FftPlan>(input.view, fft_options(options));
      });
}

}  // namespace faltung::python
