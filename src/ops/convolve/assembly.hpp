#pragma once

#include "ops/convolve/reduction.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

[[nodiscard]] DeviceChoice place(const Reduction& reduction, const Device& home,
                                 const ConvolutionOptions& options);

/// The executor of a whole reduction, from one candidate for its real problem. Complex data takes up to four
/// real convolutions on strided views of its parts.
[[nodiscard]] std::unique_ptr<Executor> assemble(const Reduction& reduction, const Candidate& candidate,
                                                 const Device& device);

}  // namespace faltung::convolution
