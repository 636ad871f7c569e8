#pragma once

#include "fft/reduction.hpp"

namespace faltung::fourier {

/// Widens what an executor takes. The input is of the reduction's type and kept shape, and the views may be
/// misaligned and may overlap in any way. Their axes are still the problem's, and they lie on `device`.
///
/// Views that the executor takes anyway go straight through. Any other input is converted and padded into the
/// output and transformed there if it can be, and else into an array that is kept for later runs.
[[nodiscard]] std::unique_ptr<Executor> with_staging(std::unique_ptr<Executor> executor,
                                                     const Reduction& reduction, const Device& device);

/// Makes such an executor on a GPU take views of host memory. Its runs wait for their results.
[[nodiscard]] std::unique_ptr<Executor> with_transfers(std::unique_ptr<Executor> executor,
                                                       const Reduction& reduction, const Device& device);

}  // namespace faltung::fourier
