#include "ops/convolve/probes.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace faltung::convolution {
namespace {

/// Among fewer samples, noise would too often be faint by chance.
constexpr std::int64_t fewest_samples = 6;
constexpr std::int64_t longest_probe = 8;

/// Closer probes would cost more than a few percent of a transform.
constexpr std::int64_t least_spacing = 10;

/// How many samples of the input lie in the first output's window, and in the last one's.
std::int64_t first_overlap(const Problem& problem, std::size_t axis) {
  return std::min(problem.kernel[axis] - problem.lead[axis], problem.input[axis]);
}

std::int64_t last_overlap(const Problem& problem, std::size_t axis) {
  const std::int64_t start = std::max<std::int64_t>(problem.output[axis] - 1 - problem.lead[axis], 0);
  return std::min(problem.input[axis] - start, problem.kernel[axis]);
}

/// A row of samples where possible. If windows barely reach into the input, as in mode full, the probes at
/// its edges are cut thin, and need their samples along the other axes.
Triple probe_shape(const Problem& problem) {
  Triple most{};
  bool is_cut_thin = false;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    most[axis] = std::min({(problem.kernel[axis] + 1) / 2, problem.input[axis], longest_probe});
    is_cut_thin |= std::min(first_overlap(problem, axis), last_overlap(problem, axis)) < most[axis] / 2;
  }
  Triple shape = is_cut_thin ? Triple{2, 4, 4} : Triple{1, 1, longest_probe};
  for (const Axis axis : {z_axis, y_axis, x_axis}) shape[axis] = std::min(shape[axis], most[axis]);
  for (const Axis axis : {x_axis, y_axis, z_axis}) {
    while (volume(shape) < fewest_samples && shape[axis] < most[axis]) ++shape[axis];
  }
  return shape;
}

/// For each place of a probe under the kernel, the least magnitude among the taps over it.
std::vector<double> least_taps(const Triple& kernel, Taps taps, const std::array<ProbeAxis, 3>& axes) {
  long double norm = 0;
  for (const double tap : taps) norm += std::abs(tap);
  std::vector<double> least(taps.size());
  if (norm == 0) return least;
  std::ranges::transform(taps, least.begin(),
                         [&](double tap) { return static_cast<double>(std::abs(tap) / norm); });
  const Triple strides{kernel[y_axis] * kernel[x_axis], kernel[x_axis], 1};
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    for (std::int64_t covered = 1; covered < axes[axis].length; covered *= 2) {
      const std::int64_t shift = std::min(covered, axes[axis].length - covered) * strides[axis];
      for (std::int64_t index = 0; index + shift < std::ssize(least); ++index)
        least[index] = std::min(least[index], least[index + shift]);
    }
  }
  return least;
}

/// The least weight that the probes under a box of taps have, however their lattice lies.
double least_weight(const Triple& kernel, const std::vector<double>& least,
                    const std::array<ProbeAxis, 3>& axes, const std::array<ProbeSpan, 3>& box) {
  const auto& [along_z, along_y, along_x] = axes;
  std::vector<double> weights(along_z.spacing * along_y.spacing * along_x.spacing);
  for (std::int64_t z = 0; z + along_z.length <= box[z_axis].count; ++z) {
    for (std::int64_t y = 0; y + along_y.length <= box[y_axis].count; ++y) {
      double* const phases =
          &weights[(z % along_z.spacing * along_y.spacing + y % along_y.spacing) * along_x.spacing];
      const double* const row =
          &least[((box[z_axis].first + z) * kernel[y_axis] + box[y_axis].first + y) * kernel[x_axis]];
      for (std::int64_t x = 0, phase = 0; x + along_x.length <= box[x_axis].count; ++x) {
        phases[phase] += row[box[x_axis].first + x];
        if (++phase == along_x.spacing) phase = 0;
      }
    }
  }
  return std::ranges::min(weights);
}

}  // namespace

ProbeSpan taps_over_input(const Problem& problem, std::size_t axis, bool at_end) {
  const std::int64_t taps = problem.kernel[axis];
  const std::int64_t lead = problem.lead[axis];
  if (problem.input[axis] >= taps)
    return at_end ? ProbeSpan{0, last_overlap(problem, axis)} : ProbeSpan{lead, taps - lead};
  return {};  // A window may overhang both ends.
}

ProbeLine::ProbeLine(const Problem& problem, const ProbeAxis& probes, std::size_t axis,
                     std::int64_t first_output, std::int64_t outputs)
    : probes_(probes), begin_(first_output - problem.lead[axis]) {
  const std::int64_t samples = problem.input[axis];
  const std::int64_t reach = begin_ + outputs + problem.kernel[axis] - 1;
  is_clipped_ = begin_ < 0 || reach > samples;
  begin_ = std::max<std::int64_t>(begin_, 0);
  const std::int64_t end = std::min(reach, samples);
  last_.count = std::min(end == samples ? probes.last_length : probes.length, end - begin_);
  last_.first = end - last_.count;
  // The lattice, as far as it fits, and one more at the end.
  size_ = 1 + (end - begin_ < probes.length ? (begin_ == 0 ? 1 : 0)
                                            : (end - begin_ - probes.length) / probes.spacing + 1);
}

std::array<ProbeAxis, 3> probe_axes(const Problem& problem) {
  std::array<ProbeAxis, 3> axes;
  const Triple shape = probe_shape(problem);
  const bool is_line = std::ranges::count(problem.kernel, 1) >= 2;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    // Closer than windows demand, so that several probes share in the weights.
    const std::int64_t wanted =
        std::max({is_line ? 8 * shape[axis] : 2 * shape[axis], least_spacing, problem.kernel[axis] / 8});
    axes[axis] = {.length = shape[axis],
                  .spacing = std::min(wanted, problem.kernel[axis] - shape[axis] + 1),
                  .first_length = std::min(shape[axis], first_overlap(problem, axis)),
                  .last_length = std::min(shape[axis], last_overlap(problem, axis))};
  }
  return axes;
}

Probes::Probes(const Problem& problem, Taps taps) : axes(probe_axes(problem)) {
  const Triple& kernel = problem.kernel;
  if (taps.empty()) return;
  const std::vector<double> least = least_taps(kernel, taps, axes);
  inner_weight = least_weight(kernel, least, axes, {{{0, kernel[0]}, {0, kernel[1]}, {0, kernel[2]}}});
  edge_weight = inner_weight;
  for (int corner = 0; corner < 8; ++corner) {
    std::array<ProbeSpan, 3> box;
    bool is_repeated = false;
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      const bool at_end = (corner >> axis & 1) != 0;
      is_repeated |= at_end && kernel[axis] == 1;
      box[axis] = taps_over_input(problem, axis, at_end);
    }
    if (!is_repeated) edge_weight = std::min(edge_weight, least_weight(kernel, least, axes, box));
  }
}

}  // namespace faltung::convolution
