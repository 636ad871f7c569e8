#include "ops/deconvolve/psf_peak.hpp"

#include <cmath>
#include <limits>

namespace faltung::deconvolution {
namespace {

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Those in its plane only, since a camera's pixel is hot in every plane.
void gather_neighbours(const PsfVolume& psf, std::int64_t index, std::vector<double>& neighbours) {
  const auto [z, y, x] = psf.place_of(index);
  neighbours.clear();
  psf.for_box({z, y - 1, x - 1}, {z + 1, y + 2, x + 2}, [&](std::int64_t at) {
    if (at != index) neighbours.push_back(psf.values[at]);
  });
}

struct Bead {
  Triple place{};
  double value = -std::numeric_limits<double>::infinity();
};

/// The brightest voxel that half of its neighbours bear out.
Bead find_bead(const PsfVolume& psf) {
  Bead bead;
  std::vector<double> neighbours;
  for (std::int64_t at = 0; at < psf.size(); ++at) {
    if (psf.values[at] <= bead.value) continue;
    gather_neighbours(psf, at, neighbours);
    const double value = std::min(psf.values[at], median_of(neighbours));
    if (value > bead.value) bead = {psf.place_of(at), value};
  }
  return bead;
}

/// The voxels above `level` that are joined to the one at `top`.
std::vector<std::int64_t> summit_around(const PsfVolume& psf, std::int64_t top, double level) {
  std::vector<std::int64_t> summit{top};
  std::vector<bool> is_seen(psf.size());
  is_seen[top] = true;
  for (std::size_t next = 0; next < summit.size(); ++next) {
    const auto [z, y, x] = psf.place_of(summit[next]);
    psf.for_box({z - 1, y - 1, x - 1}, {z + 2, y + 2, x + 2}, [&](std::int64_t at) {
      if (!is_seen[at] && psf.values[at] > level) summit.push_back(at);
      is_seen[at] = true;
    });
  }
  return summit;
}

}  // namespace

std::int64_t remove_hot_pixels(PsfVolume& psf) {
  if (psf.extents[y_axis] * psf.extents[x_axis] < 9) return 0;
  std::vector<double> values = psf.values;
  const double level = median_of(values);
  for (double& value : values) value = std::abs(value - level);
  const double spread = 1.4826 * median_of(values);
  const Bead bead = find_bead(psf);
  const double height = bead.value - level;
  if (height <= 5 * spread) return 0;
  // The lower limit spares photons and the fine rings of a computed PSF.
  const double least = std::max(8 * spread, 0.25 * height);
  std::int64_t count = 0;
  for (std::int64_t at = 0; at < psf.size(); ++at) {
    const double excess = psf.values[at] - level;
    if (excess <= least) continue;
    const Triple place = psf.place_of(at);
    if (std::max(std::abs(place[1] - bead.place[1]), std::abs(place[2] - bead.place[2])) <= 1) continue;
    gather_neighbours(psf, at, values);
    if (excess <= 5 * (std::ranges::max(values) - level)) continue;
    psf.values[at] = median_of(values);
    ++count;
  }
  return count;
}

Point find_peak(const PsfVolume& psf, bool is_noisy) {
  const std::int64_t top = std::ranges::max_element(psf.values) - psf.values.begin();
  const double level = psf.values[top] * (is_noisy ? 0.7 : 1 - 1e-6);
  std::vector<std::int64_t> summit;
  if (is_noisy) summit = summit_around(psf, top, level);
  for (std::int64_t at = 0; at < psf.size() && !is_noisy; ++at) {
    if (psf.values[at] > level) summit.push_back(at);
  }
  Point peak{};
  double total = 0;
  for (const std::int64_t at : summit) {
    const double weight = is_noisy ? psf.values[at] - level : 1;
    for (const Axis axis : {z_axis, y_axis, x_axis})
      peak[axis] += weight * static_cast<double>(psf.place_of(at)[axis]);
    total += weight;
  }
  for (double& place : peak) place /= total;
  return peak;
}

}  // namespace faltung::deconvolution
