#include "faltung/kernels.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "faltung/widefield.hpp"
#include "ops/convolve/given_kernel.hpp"

namespace faltung::python {
namespace {

using kernels::PerAxis;
using Described = kernels::Kernel;

/// From a tuple or a number.
template <class T>
PerAxis<T> per_axis(nb::handle given) {
  if (nb::isinstance<nb::tuple>(given)) return nb::cast<std::vector<T>>(given);
  return nb::cast<T>(given);
}

Described gaussian(nb::handle sigma, nb::handle order, double truncate, nb::handle spacing) {
  return kernels::gaussian(per_axis<double>(sigma),
                           {per_axis<int>(order), truncate, per_axis<double>(spacing)});
}

Described box(nb::handle size) { return kernels::box(per_axis<std::int64_t>(size)); }

Described disk(nb::handle radius, nb::handle spacing) {
  return kernels::disk(per_axis<double>(radius), per_axis<double>(spacing));
}

Described widefield(double na, double wavelength, double index, nb::handle spacing, nb::handle size) {
  return kernels::widefield({na, wavelength, index, per_axis<double>(spacing), per_axis<std::int64_t>(size)});
}

/// From the bytes of each line's doubles.
Described separable(const nb::args& given) {
  kernels::Lines lines;
  for (const nb::handle each : given) {
    const auto bytes = nb::cast<nb::bytes>(each);
    std::vector<double>& line = lines.emplace_back(bytes.size() / sizeof(double));
    std::copy_n(bytes.c_str(), line.size() * sizeof(double), reinterpret_cast<char*>(line.data()));
  }
  return kernels::separable(std::move(lines));
}

auto taps(const Described& kernel, std::size_t rank) {
  const Array all = kernel.taps(rank);
  const std::vector<std::size_t> shape(all.shape().begin(), all.shape().end());
  return nb::ndarray<nb::numpy, double>(all.data<double>(), rank, shape.data()).cast(nb::rv_policy::copy);
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<Described>(module, "Kernel")
      .def_static("gaussian", gaussian)
      .def_static("box", box)
      .def_static("disk", disk)
      .def_static("widefield", widefield)
      .def_static("separable", separable)
      .def("rank", &Described::rank)
      .def("shape", &Described::shape)
      .def("lines", &Described::lines)
      .def("taps", taps)
      .def("axes_for", convolution::axes_for);
}

}  // namespace faltung::python
