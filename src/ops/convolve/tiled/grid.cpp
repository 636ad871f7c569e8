#include "ops/convolve/tiled/grid.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"

namespace faltung::convolution::tiled {
namespace {

constexpr std::int64_t fewest_outputs = 256;
/// Starting on a row costs about as much as so many of its elements.
constexpr std::int64_t row_overhead = 64;
/// Each part of a bank loads and transforms the window anew, which costs about as much as one more kernel.
constexpr std::int64_t bank_overhead = 1;
/// Shorter ones cost little memory even where they outgrow the image.
constexpr std::int64_t long_halo = 32;

double real(std::int64_t count) { return static_cast<double>(count); }

}  // namespace

Grid::Grid(const Reduction& reduction, Order order, bool spares_halos)
    : order_(order),
      output_(reduction.output_shape),
      tile_(output_),
      halo_(output_.size(), 0),
      lead_(output_.size(), 0),
      whole_(output_.size(), 0),
      kernel_shape_(reduction.kernel_shape),
      image_rank_(reduction.input_shape.size()),
      walk_(output_.size()) {
  for (const Axis slot : {z_axis, y_axis, x_axis}) {
    const int axis = reduction.image_axes[slot];
    if (axis < 0) continue;
    halo_[axis] = reduction.problem.kernel[slot] - 1;
    const std::int64_t samples = reduction.problem.input[slot];
    if (spares_halos && halo_[axis] >= std::max(long_halo, samples / 2)) whole_[axis] = samples;
    lead_[axis] = is_whole(axis) ? 0 : reduction.problem.lead[slot];
  }
  const std::size_t added = output_.size() - image_rank_;
  for (std::size_t axis = 0; axis < output_.size(); ++axis) {
    const bool is_repeated = axis < added || reduction.input_shape[axis - added] == 1;
    const Change in_stack = is_repeated ? Change::kernel : Change::kernel_and_image;
    changes_.push_back(reduction.stack_shape[axis] > 1 ? in_stack : Change::image);
    if (std::ranges::count(reduction.filtered_axes, static_cast<int>(axis)) == 0) stack_axes_.push_back(axis);
  }
  const auto stack_rank = std::ssize(kernel_shape_) - std::ssize(reduction.filtered_axes);
  stack_axes_.erase(stack_axes_.begin(), stack_axes_.end() - stack_rank);
  std::iota(walk_.rbegin(), walk_.rend(), 0);
  if (!is_sequential())
    std::ranges::stable_sort(walk_, std::greater{}, [&](std::size_t axis) { return changes_[axis]; });
}

/// The slowest axis that can be cut or, in any order, the one where a cut adds the least work.
std::size_t Grid::axis_to_cut() const {
  const auto cost = [&](std::size_t axis) {
    if (is_sequential()) return 0.0;
    if (is_whole(axis)) return std::numeric_limits<double>::infinity();
    const std::int64_t overhead = changes_[axis] == Change::kernel ? bank_overhead : halo_[axis];
    return real(overhead + (axis + 1 == tile_.size() ? row_overhead : 0)) / real(tile_[axis]);
  };
  std::size_t best = 0;
  for (std::size_t axis = 1; axis < tile_.size(); ++axis) {
    if (tile_[best] == 1 || (tile_[axis] > 1 && cost(axis) < cost(best))) best = axis;
  }
  return best;
}

Grid Grid::cut_along(std::size_t axis) const {
  Grid grid = *this;
  grid.tile_[axis] -= ceil_div(tile_[axis], 8);
  grid.tile_[axis] = ceil_div(output_[axis], grid.pieces(axis));
  return grid;
}

std::optional<Grid> Grid::finer() const {
  const std::size_t axis = axis_to_cut();
  if (element_count(tile_) > fewest_outputs && tile_[axis] > 1 && !is_whole(axis)) return cut_along(axis);
  // Each kernel may bring scratch memory of its own.
  if (Grid fewer = with_kernels(kernels_per_tile() / 2); fewer.tile_ != tile_) return fewer;
  return {};
}

Grid Grid::with_kernels(std::int64_t most) const {
  Grid grid = *this;
  while (grid.kernels_per_tile() > std::max<std::int64_t>(most, 1)) {
    const auto kernels = [&](std::size_t axis) {
      return changes_[axis] == Change::image ? 0 : grid.tile_[axis];
    };
    const std::size_t axis =
        is_sequential() ? grid.axis_to_cut() : std::ranges::max(stack_axes_, {}, kernels);
    if (halo_[axis] > 0) break;
    grid = grid.cut_along(axis);
  }
  return grid;
}

Grid Grid::with_one_kernel() const {
  Grid grid = *this;
  grid.order_ = Order::any;
  return grid.with_kernels(1);
}

std::int64_t Grid::pieces(std::size_t axis) const { return ceil_div(output_[axis], tile_[axis]); }

Shape Grid::along_image(const Shape& along_output) const {
  return {along_output.end() - static_cast<std::ptrdiff_t>(image_rank_), along_output.end()};
}

Shape Grid::window_shape() const {
  Shape shape = extended_window_shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (is_whole(axis)) shape[axis] = whole_[axis];
  }
  return shape;
}

Shape Grid::extended_window_shape() const {
  Shape shape(tile_.size());
  for (std::size_t axis = 0; axis < tile_.size(); ++axis)
    shape[axis] = changes_[axis] == Change::kernel ? 1 : tile_[axis] + halo_[axis];
  return along_image(shape);
}

std::int64_t Grid::count() const {
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < tile_.size(); ++axis) count *= pieces(axis);
  return count;
}

Box Grid::taps_at(const Shape& first_output) const {
  Box taps{Shape(kernel_shape_.size(), 0), kernel_shape_};
  for (std::size_t index = 0; index < stack_axes_.size(); ++index) {
    if (kernel_shape_[index] == 1) continue;
    taps.start[index] = first_output[stack_axes_[index]];
    taps.shape[index] = tile_[stack_axes_[index]];
  }
  return taps;
}

Tile Grid::tile(std::int64_t index) const {
  const Shape zeros(tile_.size(), 0);
  Shape first = zeros;
  Shape corner = zeros;
  Box outputs{zeros, zeros};
  Box kept{zeros, zeros};
  for (const std::size_t axis : walk_) {
    outputs.start[axis] = index % pieces(axis) * tile_[axis];
    first[axis] = std::min(outputs.start[axis], output_[axis] - tile_[axis]);
    corner[axis] = changes_[axis] == Change::kernel ? 0 : first[axis] - lead_[axis];
    kept.start[axis] = outputs.start[axis] - first[axis];
    outputs.shape[axis] = kept.shape[axis] = tile_[axis] - kept.start[axis];
    index /= pieces(axis);
  }
  return {{along_image(corner), window_shape()}, outputs, kept, taps_at(first)};
}

std::int64_t Grid::kernels_per_tile() const {
  std::int64_t kernels = 1;
  for (const std::size_t axis : stack_axes_) kernels *= changes_[axis] == Change::image ? 1 : tile_[axis];
  return kernels;
}

std::int64_t Grid::tiles_per_window() const {
  std::int64_t tiles = 1;
  for (const std::size_t axis : walk_) {
    if (changes_[axis] != Change::kernel && pieces(axis) > 1) break;
    tiles *= pieces(axis);
  }
  return tiles;
}

std::vector<Box> Grid::slices() const {
  Grid of_stack = *this;
  for (std::size_t axis = 0; axis < tile_.size(); ++axis) {
    if (changes_[axis] == Change::image) of_stack.tile_[axis] = output_[axis];
  }
  std::vector<Box> slices(of_stack.count());
  for (std::int64_t index = 0; Box & slice : slices) slice = of_stack.tile(index++).taps;
  return slices;
}

double Grid::redundancy() const {
  double ratio = real(count() / tiles_per_window());
  for (std::size_t axis = 0; axis < tile_.size(); ++axis) {
    if (changes_[axis] != Change::kernel)
      ratio *= real(tile_[axis] + halo_[axis]) / real(output_[axis] + halo_[axis]);
  }
  return ratio;
}

}  // namespace faltung::convolution::tiled
