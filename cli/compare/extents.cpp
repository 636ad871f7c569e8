#include "compare/extents.hpp"

#include <algorithm>

namespace faltung::cli {
namespace {

using Indices = std::array<std::int64_t, 3>;

/// Loose, since the grids are checked once they have one extent, and that check says how they differ.
constexpr double lattice_tolerance = 0.05;

/// The whole steps along the grid's axes that make up `offset`, if there are such.
std::optional<Indices> steps_of(const io::WorldVector& offset, const io::Grid& grid) {
  Indices steps{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const io::WorldVector normal = io::cross(grid.step((axis + 1) % 3), grid.step((axis + 2) % 3));
    const double count = io::dot(offset, normal) / io::dot(grid.step(axis), normal);
    const bool is_whole = std::abs(count - std::rint(count)) <= lattice_tolerance && std::abs(count) < 0x1p31;
    if (!is_whole) return {};
    steps.at(axis) = std::llrint(count);
  }
  return steps;
}

}  // namespace

std::optional<WiderGrid> widened(const io::Grid& grid, const io::Grid& other) {
  const auto is_placed = [](const io::Grid& each) {
    return each.placement == io::Placement::position && each.rank() == 3;
  };
  if (!is_placed(grid) || !is_placed(other)) return {};
  const std::optional<Indices> first = steps_of(io::moved(other.origin, grid.origin, -1), grid);
  if (!first) return {};
  Indices last = *first;
  for (std::size_t along = 0; along < 3; ++along) {
    const Indices step = steps_of(other.step(along), grid).value_or(Indices{});
    if (std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]) != 1) return {};
    for (std::size_t axis = 0; axis < 3; ++axis)
      last.at(axis) += step.at(axis) * (other.extents.at(along) - 1);
  }

  WiderGrid wider{grid};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [low, high] =
        std::minmax<std::int64_t>({0, grid.extents.at(axis) - 1, first->at(axis), last.at(axis)});
    wider.start.at(axis) = -low;
    wider.grid.extents.at(axis) = high - low + 1;
    wider.grid.origin = io::moved(wider.grid.origin, grid.step(axis), static_cast<double>(low));
  }
  return wider;
}

}  // namespace faltung::cli
