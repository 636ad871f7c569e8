#include "ops/convolve/gpu/criteria.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/noise_floor.hpp"
#include "ops/convolve/probes.hpp"
#include "ops/convolve/terms.hpp"

namespace faltung::convolution::gpu {
namespace {

/// Under interpolation, the share of a pixel's tolerance that the sum of its values may use. The division by
/// a weight of a quarter or more then leaves half of the tolerance for the error of that weight.
constexpr float most_trust = 0.125;

constexpr std::int64_t survey_threads = 128;
constexpr std::int64_t derive_threads = 32;
constexpr std::int64_t findings_bytes = 24;

/// One thread joins the slices of a kernel, so they stay few.
constexpr std::int64_t most_slices = 128;
constexpr std::int64_t taps_in_slice = 8 * survey_threads;

}  // namespace

std::vector<ProgramSource> Criteria::programs(const Problem& problem) {
  return {
      {.entry = "convolve/taps/survey",
       .threads = survey_threads,
       .shared_bytes = (2 * survey_threads + 4) * 4,
       .types = {{"REAL", problem.sum_type}}},
      {.entry = "convolve/taps/criteria", .threads = derive_threads, .types = {{"REAL", problem.sum_type}}}};
}

Criteria::Bounds Criteria::bounds_of(const Problem& problem, const Pieces& parts) {
  const auto narrow = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
  const NoiseFloor of_one_tap(problem, std::array{1.0});
  return {.per_peak = static_cast<float>(of_one_tap.per_peak),
          .per_rms_and_spread = static_cast<float>(of_one_tap.per_rms),
          .trusted_per_floor = static_cast<float>(of_one_tap.least_trusted(1)),
          .flush_tolerance = static_cast<float>(of_one_tap.flush_tolerance),
          .most_trust = most_trust,
          .kernels = narrow(problem.kernels),
          .taps = narrow(volume(extents_of_taps(problem))),
          .parts = narrow(parts.per_kernel()),
          .slices = narrow(
              std::min(ceil_div(parts.pitch, taps_in_slice), ceil_div(most_slices, parts.per_kernel()))),
          .interpolates = problem.interpolate ? 1U : 0U};
}

Criteria::Criteria(const Problem& problem, const Triple& part, const Accelerator& device)
    : parts_(extents_of_taps(problem), part),
      bounds_(bounds_of(problem, parts_)),
      survey_(device.make_kernel(programs(problem).front())),
      derive_(device.make_kernel(programs(problem).back())),
      findings_(device.allocate(problem.kernels * bounds_.parts * bounds_.slices * findings_bytes)),
      criteria_(device.allocate(problem.kernels * criteria_bytes)),
      floors_(device.allocate(problem.kernels * bounds_.parts * 3 * size_of(problem.sum_type))) {
  const std::array<ProbeAxis, 3> axes = probe_axes(problem);
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    ProbeReach& reach = probes_[axis];
    reach.taps = static_cast<std::int32_t>(problem.kernel[axis]);
    reach.length = static_cast<std::int32_t>(axes[axis].length);
    reach.spacing = static_cast<std::int32_t>(axes[axis].spacing);
    for (const int end : {0, 1}) {
      const ProbeSpan taps = taps_over_input(problem, axis, end == 1);
      reach.low.at(end) = static_cast<std::int32_t>(taps.first);
      reach.high.at(end) = static_cast<std::int32_t>(taps.first + taps.count - reach.length);
    }
  }
}

void Criteria::derive(const Buffer& taps, Stream stream) {
  survey_->launch(std::int64_t{bounds_.kernels} * bounds_.parts * bounds_.slices,
                  {taps, findings_, parts_, probes_, bounds_.slices}, stream);
  derive_->launch(ceil_div(bounds_.kernels, derive_threads), {taps, findings_, criteria_, floors_, bounds_},
                  stream);
}

}  // namespace faltung::convolution::gpu
