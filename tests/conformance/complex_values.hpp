#pragma once

#include <complex>
#include <vector>

#include "target.hpp"

namespace faltung::test {

/// The real (0) or imaginary (1) part of a view on any device, as float64 on the host.
inline Array part_of(const ConstView& view, int part) {
  const Array host = copy_to(view);
  if (view.type() != complex64 && view.type() != complex128) {
    return part == 0 ? array_of(reference::tensor_of(host), float64) : flat_array(view.shape(), 0, float64);
  }
  const ElementType real = view.type() == complex64 ? float32 : float64;
  return array_of(
      reference::tensor_of(ConstView(host.data() + part * size_of(real), real, host.shape(), host.strides())),
      float64);
}

inline std::vector<std::complex<double>> complex_values_of(const ConstView& view) {
  const std::vector<double> real = values_of(part_of(view, 0));
  const std::vector<double> imaginary = values_of(part_of(view, 1));
  std::vector<std::complex<double>> values(real.size());
  for (std::size_t index = 0; index < real.size(); ++index) values[index] = {real[index], imaginary[index]};
  return values;
}

}  // namespace faltung::test
