#include "ops/convolve/tiled/grid.hpp"

#include <algorithm>
#include <functional>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"

namespace faltung::convolution::tiled {
namespace {

constexpr std::int64_t fewest_outputs = 256;
/// Starting on a row costs about as much as so many of its elements.
constexpr std::int64_t row_overhead = 64;

double real(std::int64_t count) { return static_cast<double>(count); }

}  // namespace

Grid::Grid(const Reduction& reduction, Order order)
    : order_(order),
      output_(reduction.output_shape),
      tile_(output_),
      halo_(output_.size(), 0),
      lead_(output_.size(), 0) {
  for (const Axis slot : {z_axis, y_axis, x_axis}) {
    const int axis = reduction.image_axes[slot];
    if (axis < 0) continue;
    halo_[axis] = reduction.problem.kernel[slot] - 1;
    lead_[axis] = reduction.problem.lead[slot];
  }
}

/// The slowest axis that can be cut or, in any order, the one where a cut adds the least work.
std::size_t Grid::axis_to_cut() const {
  const auto cost = [&](std::size_t axis) {
    if (is_sequential()) return 0.0;
    return real(halo_[axis] + (axis + 1 == tile_.size() ? row_overhead : 0)) / real(tile_[axis]);
  };
  std::size_t best = 0;
  for (std::size_t axis = 1; axis < tile_.size(); ++axis) {
    if (tile_[best] == 1 || (tile_[axis] > 1 && cost(axis) < cost(best))) best = axis;
  }
  return best;
}

std::optional<Grid> Grid::finer() const {
  if (element_count(tile_) <= fewest_outputs) return {};
  const std::size_t axis = axis_to_cut();
  const std::int64_t pieces = ceil_div(output_[axis], tile_[axis] - ceil_div(tile_[axis], 8));
  Grid grid = *this;
  grid.tile_[axis] = ceil_div(output_[axis], pieces);
  return grid;
}

Shape Grid::window_shape() const {
  Shape shape(tile_.size());
  std::ranges::transform(tile_, halo_, shape.begin(), std::plus{});
  return shape;
}

std::int64_t Grid::count() const {
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < tile_.size(); ++axis) count *= ceil_div(output_[axis], tile_[axis]);
  return count;
}

Tile Grid::tile(std::int64_t index) const {
  const Shape zeros(tile_.size(), 0);
  Tile tile{{zeros, window_shape()}, {zeros, zeros}, {zeros, zeros}};
  for (std::size_t axis = tile_.size(); axis-- > 0;) {
    const std::int64_t pieces = ceil_div(output_[axis], tile_[axis]);
    const std::int64_t first_new = index % pieces * tile_[axis];
    const std::int64_t first = std::min(first_new, output_[axis] - tile_[axis]);
    tile.window.start[axis] = first - lead_[axis];
    tile.outputs.start[axis] = first_new;
    tile.kept.start[axis] = first_new - first;
    tile.outputs.shape[axis] = tile.kept.shape[axis] = first + tile_[axis] - first_new;
    index /= pieces;
  }
  return tile;
}

double Grid::redundancy() const {
  double ratio = real(count());
  for (std::size_t axis = 0; axis < tile_.size(); ++axis) {
    ratio *= real(tile_[axis] + halo_[axis]) / real(output_[axis] + halo_[axis]);
  }
  return ratio;
}

}  // namespace faltung::convolution::tiled
