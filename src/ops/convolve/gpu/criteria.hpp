#pragma once

#include "ops/convolve/noise_floor.hpp"
#include "ops/convolve/probes.hpp"

namespace faltung::convolution::gpu {

/// Under interpolation, the share of a pixel's tolerance that the sum of its values may use. The division by
/// a weight of a quarter or more then leaves half of the tolerance for the error of that weight.
constexpr double most_trust = 0.125;

/// What a kernel judges tiles of `step` outputs by. As in kernels/convolve/checks/verdict.cl.
struct Criteria {
  Criteria(const Problem& problem, const NoiseFloor& floor, const Probes& probes, double weight_limit,
           const Triple& step);

  struct Count {
    std::uint32_t count, reciprocal, shift;
  };

  struct Axis {
    std::int32_t length, spacing, first_length, last_length;
    Count at_edge, inside;
  };

  std::array<Axis, 3> axes{};
  float per_peak, per_rms, spread, trusted_per_floor, flush_tolerance, inner_weight, edge_weight;
  float most_trust = gpu::most_trust;
  float least_weight, norm;
  std::int32_t exponent;
  std::uint32_t taps_are_strict;
};

}  // namespace faltung::convolution::gpu
