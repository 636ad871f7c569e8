#include "ops/convolve/gpu/probe_lattice.hpp"

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/frame.hpp"

namespace faltung::convolution::gpu {

ProbeLattice::ProbeLattice(const Problem& problem, const Triple& step) {
  // The weights of a complex kernel's probes are those of its planes.
  Problem weighed = problem;
  if (problem.parts == Parts::as_pair) weighed.input[z_axis] = weighed.kernel[z_axis] = 2;
  std::array<ProbeAxis, 3> probes = probe_axes(weighed);
  if (problem.parts == Parts::as_pair) probes[z_axis] = {};
  const auto counted = [](std::int64_t count) {
    const Divisor divisor(count);
    return Count{static_cast<std::uint32_t>(count), divisor.reciprocal, divisor.shift};
  };
  const auto narrow = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
  for (const std::size_t axis : {z_axis, y_axis, x_axis}) {
    const ProbeAxis& along = probes[axis];
    const std::int64_t taps = problem.kernel[axis];
    const std::int64_t samples =
        std::min(std::min(step[axis], problem.output[axis]) + taps - 1, problem.input[axis]);
    // The first probe and the last differ even where there is room for one alone.
    const std::int64_t count =
        std::max<std::int64_t>(ceil_div(samples - along.length, along.spacing) + 1, taps > 1 ? 2 : 1);
    const std::int64_t inside = std::min((step[axis] + taps - along.length) / along.spacing, count);
    axes[axis] = {narrow(along.length),      narrow(along.spacing), narrow(along.first_length),
                  narrow(along.last_length), counted(count),        counted(inside)};
  }
}

}  // namespace faltung::convolution::gpu
