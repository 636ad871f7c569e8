#pragma once

#include "convolve/reduction.hpp"
#include "convolve/solver.hpp"

namespace faltung {

/// The executor of a whole reduction, from one candidate for its real problem. Complex data takes up to four
/// real convolutions on strided views of its parts.
[[nodiscard]] std::unique_ptr<Executor> assemble(const Reduction& reduction, const Candidate& candidate,
                                                 const Device& device);

}  // namespace faltung
