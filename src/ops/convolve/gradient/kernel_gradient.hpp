#pragma once

#include <string_view>

#include "memory/fill.hpp"
#include "ops/convolve/gradient/totals.hpp"
#include "ops/convolve/reduction.hpp"

namespace faltung::convolution {

/// The adjoint of a convolution as a function of its kernel. It needs no taps.
class KernelGradient {
 public:
  /// The methods "direct" and "fft" are kept to where they can serve. With any other, the estimates decide.
  KernelGradient(Reduction reduction, std::string_view method, const Device& device);

  /// The views lie on the device. `out` has the kernel's shape and `adjoint_type`.
  void run(const ConstView& image, const ConstView& cotangent, const View& out, Stream stream);

  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  void add_terms(const Operands& operands, Stream stream);

  Reduction reduction_;
  std::unique_ptr<gradient::PartialSums> sums_;
  /// For the imaginary parts of the samples, where the real ones have a fill value.
  std::unique_ptr<gradient::PartialSums> unfilled_sums_;
  std::vector<gradient::Totals> totals_;  ///< The real parts, and then any imaginary ones.
  std::optional<Eraser> eraser_;          ///< In place of all these, where there are no outputs.
};

}  // namespace faltung::convolution
