#pragma once

#include "ops/convolve/probes.hpp"

namespace faltung::convolution::gpu {

/// Where the probes lie in tiles of `step` outputs. As in kernels/convolve/checks/probes.cl.
struct ProbeLattice {
  ProbeLattice(const Problem& problem, const Triple& step);

  struct Count {
    std::uint32_t count, reciprocal, shift;
  };

  struct Axis {
    std::int32_t length, spacing, first_length, last_length;
    Count at_edge, inside;
  };

  std::array<Axis, 3> axes{};
};

}  // namespace faltung::convolution::gpu
