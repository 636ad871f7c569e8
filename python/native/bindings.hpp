#pragma once

#include <nanobind/nanobind.h>

namespace faltung::python {

namespace nb = nanobind;

void bind_views(nb::module_& module);
void bind_process(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_deconvolution(nb::module_& module);
void bind_files(nb::module_& module);
void bind_masks(nb::module_& module);
void bind_mersenne(nb::module_& module);
void bind_conversion(nb::module_& module);
void bind_convolution(nb::module_& module);
void bind_exact(nb::module_& module);
void bind_fft(nb::module_& module);

}  // namespace faltung::python
