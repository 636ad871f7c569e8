#pragma once

// The two steps by which cuFFT falls short of a solver's contract. Both work in place, on dense arrays.

#include "ops/fft/cufft/layout.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::fourier::cufft {

/// Multiplies complex values by a real factor.
class Scaler {
 public:
  Scaler(ElementType real_type, double factor, const Accelerator& device);
  void operator()(const ConstView& values, Stream stream) const;

 private:
  ElementType real_type_;
  std::vector<std::byte> factor_;
  std::unique_ptr<Kernel> kernel_;
};

/// Removes from half a spectrum what no real signal has. NumPy ignores that, while cuFFT's results depend on
/// it. The layout's batch is outside.
class Symmetrizer {
 public:
  Symmetrizer(ElementType real_type, const Layout& layout, const Accelerator& device);
  void operator()(const Buffer& spectrum, Stream stream) const;

 private:
  /// As in kernels/fft/symmetrize.cl.
  struct Planes {
    std::int64_t count, height, width, pitch, per_line;
  };

  Planes planes_;
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace faltung::fourier::cufft
