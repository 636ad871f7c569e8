#include "ops/masks/surface_grid.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/masks/surface_elements.hpp"

namespace faltung::masks {
namespace {

/// Coordinates have 31 bits, and blocks are numbered in 32.
constexpr std::int64_t longest_axis = power_of_two(31) - 2 * std::int64_t{block_side};
constexpr std::int64_t most_blocks = power_of_two(31) - 1;

constexpr double largest_weight = 0x1p31;

}  // namespace

SurfaceGrid::SurfaceGrid(const Shape& full_shape, const Spacing& full_spacing, bool has_elements)
    : has_elements(has_elements) {
  for (std::size_t back = 1; back <= full_shape.size(); ++back) {
    if (full_shape[full_shape.size() - back] == 1) continue;
    ++rank;
    shape.at(3 - rank) = full_shape[full_shape.size() - back];
    spacing.at(3 - rank) = full_spacing.at(3 - back);
  }
  rank = std::max<std::size_t>(rank, 1);
  for (std::size_t axis = 0; axis < 3; ++axis)
    blocks.at(axis) = ceil_div(shape.at(axis) + (has_elements && has_axis(axis) ? 1 : 0), block_side);
  if (std::ranges::max(shape) > longest_axis || block_count() > most_blocks)
    fail(ErrorKind::unsupported, "masks of {} are past the limit for distances", to_string(full_shape));

  weights.fill(1);
  if (!has_elements) return;
  // An element on fewer axes is a prism, of the same height for all.
  std::fill_n(spacing.begin(), 3 - rank, spacing[2]);
  const std::array<double, 256> areas = element_areas(spacing);
  std::ranges::transform(areas, weights.begin(), [largest = std::ranges::max(areas)](double area) {
    return static_cast<std::uint32_t>(std::max(std::round(area / largest * largest_weight), 1.0));
  });
}

}  // namespace faltung::masks
