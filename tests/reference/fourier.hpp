#pragma once

#include <complex>
#include <vector>

#include "faltung/fft.hpp"

namespace faltung::reference {

/// Complex values in C order.
struct ComplexTensor {
  Shape shape;
  std::vector<std::complex<double>> values;
};

/// The elements of a view of host memory, of any type, strides and alignment.
[[nodiscard]] ComplexTensor complex_tensor_of(const ConstView& view);

/// What NumPy's `fftn`, `ifftn`, `rfftn` or `irfftn` give for valid options. Lines are transformed in long
/// double, so the result is right to the rounding of float64.
[[nodiscard]] ComplexTensor fourier_transform(const ConstView& input, const FftOptions& options = {});

/// |actual - expected| / |expected| in the L2 norm, and 0 if they are equal. Infinite if the shapes differ or
/// a value is not finite.
[[nodiscard]] double relative_error(const ConstView& actual, const ComplexTensor& expected);

}  // namespace faltung::reference
