#include "ops/deconvolve/psf_grid.hpp"

#include <cmath>

#include "core/fail.hpp"

namespace faltung::deconvolution {
namespace {

constexpr double most_taps = 0x1p26;

/// The density of light at the border before a voxel, to fourth order. The limit keeps the parabolas on both
/// sides from falling below zero.
double density_at(const std::vector<double>& line, std::int64_t border) {
  const auto at = [&](std::int64_t shift) {
    return line[std::clamp<std::int64_t>(border + shift, 0, std::ssize(line) - 1)];
  };
  return std::clamp((7 * (at(-1) + at(0)) - at(-2) - at(1)) / 12, 0.0, 3 * std::min(at(-1), at(0)));
}

/// Within a voxel the density is the parabola that has the voxel's light and meets those of its neighbours.
/// Voxel i spans i to i + 1.
double light_between(const std::vector<double>& line, double begin, double end) {
  double light = 0;
  for (auto voxel = static_cast<std::int64_t>(std::max(begin, 0.0));
       voxel < std::ssize(line) && static_cast<double>(voxel) < end; ++voxel) {
    const double left = density_at(line, voxel);
    const double right = density_at(line, voxel + 1);
    const auto up_to = [&](double place) {
      const double t = std::clamp(place - static_cast<double>(voxel), 0.0, 1.0);
      return line[voxel] * t * t * (3 - 2 * t) + t * (1 - t) * (left * (1 - t) - right * t);
    };
    light += std::max(up_to(end) - up_to(begin), 0.0);
  }
  return light;
}

/// From the centre to the farthest voxel that is kept.
Point reach_of(const PsfVolume& psf, const Point& centre, bool trims) {
  Point reach{};
  for (std::int64_t at = 0; at < psf.size(); ++at) {
    if (trims && psf.values[at] == 0) continue;
    const Triple place = psf.place_of(at);
    for (const Axis axis : {z_axis, y_axis, x_axis})
      reach[axis] = std::max(reach[axis], std::abs(static_cast<double>(place[axis]) - centre[axis]));
  }
  return reach;
}

}  // namespace

PsfVolume on_grid(PsfVolume psf, const Point& centre, const Point& ratios, bool trims) {
  Point halves = reach_of(psf, centre, trims);
  double taps = 1;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    halves[axis] = std::ceil((halves[axis] + 0.5) / ratios[axis] - 0.5 - 1e-6);
    taps *= 2 * halves[axis] + 1;
  }
  if (taps > most_taps)
    reject("the PSF would have {:.3g} taps on the image's grid, and the limit is 2^26; crop it", taps);
  // Coarsening first keeps the volumes on the way small.
  std::array axes{z_axis, y_axis, x_axis};
  std::ranges::sort(axes, std::greater(), [&](Axis axis) { return ratios[axis]; });
  for (const Axis axis : axes) {
    const double first = centre[axis] + 0.5 - (halves[axis] + 0.5) * ratios[axis];
    const auto border = [&](std::size_t at) { return first + static_cast<double>(at) * ratios[axis]; };
    psf = psf.with_lines(axis, 2 * static_cast<std::int64_t>(halves[axis]) + 1,
                         [&](const std::vector<double>& from, std::vector<double>& to) {
                           for (std::size_t at = 0; at < to.size(); ++at)
                             to[at] = light_between(from, border(at), border(at + 1));
                         });
  }
  return psf;
}

}  // namespace faltung::deconvolution
