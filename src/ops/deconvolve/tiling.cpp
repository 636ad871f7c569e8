#include "ops/deconvolve/tiling.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace faltung::deconvolution {
namespace {

constexpr std::int64_t shortest_tile = 8;

}  // namespace

Triple Tiling::window_extents() const {
  Triple extents{};
  for (const Axis axis : {z_axis, y_axis, x_axis})
    extents[axis] = ceil_div(image_[axis] + 2 * halo_[axis] * (counts_[axis] - 1), counts_[axis]);
  return extents;
}

Triple Tiling::place_of(std::int64_t index) const {
  return {index / (counts_[1] * counts_[2]), index / counts_[2] % counts_[1], index % counts_[2]};
}

std::int64_t Tiling::start_of(Axis axis, std::int64_t place) const {
  if (place == 0) return 0;
  const std::int64_t last = image_[axis] - window_extents()[axis];
  const std::int64_t gaps = counts_[axis] - 1;
  return last / gaps * place + last % gaps * place / gaps;
}

std::int64_t Tiling::seam_before(Axis axis, std::int64_t place) const {
  if (place == 0 || place == counts_[axis]) return place == 0 ? 0 : image_[axis];
  return (start_of(axis, place - 1) + window_extents()[axis] + start_of(axis, place)) / 2;
}

Region Tiling::window(std::int64_t index) const {
  Region region{.extents = window_extents()};
  for (const Axis axis : {z_axis, y_axis, x_axis}) region.start[axis] = start_of(axis, place_of(index)[axis]);
  return region;
}

Region Tiling::tile(std::int64_t index) const {
  Region region;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    region.start[axis] = seam_before(axis, place_of(index)[axis]);
    region.extents[axis] = seam_before(axis, place_of(index)[axis] + 1) - region.start[axis];
  }
  return region;
}

std::optional<Tiling> Tiling::finer(const Triple& psf) const {
  std::optional<Tiling> best;
  double least = 0;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    Tiling next = *this;
    next.counts_[axis] += 1 + counts_[axis] / 8;
    const std::int64_t inner = image_[axis] - 2 * halo_[axis];
    if (inner < next.counts_[axis] * std::max(halo_[axis] / 2, shortest_tile)) continue;
    // The growth of the work, for each halving of the memory.
    const double shrink = std::log(static_cast<double>(window_extents()[axis] + psf[axis] - 1) /
                                   static_cast<double>(next.window_extents()[axis] + psf[axis] - 1));
    if (shrink == 0) continue;
    const double cost =
        std::log(static_cast<double>(next.counts_[axis]) / static_cast<double>(counts_[axis])) / shrink;
    if (!best || cost < least) std::tie(best, least) = std::pair(next, cost);
  }
  return best;
}

}  // namespace faltung::deconvolution
