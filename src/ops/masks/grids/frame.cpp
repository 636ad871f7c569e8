#include "ops/masks/grids/frame.hpp"

#include <fmt/format.h>

#include <numbers>
#include <span>

namespace faltung::masks {
namespace {

using namespace world;

Vector corner_of(const Frame& frame, unsigned corner) {
  Vector point = frame.origin;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if ((corner >> axis & 1) != 0)
      point = moved(point, frame.step(axis), static_cast<double>(frame.extents.at(axis) - 1));
  }
  return point;
}

}  // namespace

Frame::Frame(const VoxelGrid& grid, bool is_placed) {
  std::ranges::copy(grid.shape, extents.end() - grid.shape.size());
  if (!grid.spacing.empty()) spacing.fill(std::ranges::max(grid.spacing));
  std::ranges::copy(grid.spacing, spacing.end() - grid.spacing.size());
  if (is_placed) {
    origin = grid.origin;
    directions = {};
    std::ranges::transform(grid.directions, directions.end() - grid.directions.size(), direction_of);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (extents.at(axis) > 1) continue;
    if (!std::isnormal(spacing.at(axis))) spacing.at(axis) = 1;
    if (directions.at(axis) == Vector{})
      directions.at(axis) = perpendicular_to(directions.at((axis + 1) % 3), directions.at((axis + 2) % 3));
  }
}

double Frame::shear() const {
  double largest = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t next = (axis + 1) % 3;
    if (extents.at(axis) > 1 && extents.at(next) > 1)
      largest = std::max(largest, std::abs(dot(directions.at(axis), directions.at(next))));
  }
  return largest;
}

Frame Frame::turned(const Turn& turn) const {
  Frame result = *this;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t from = turn.axes.at(axis);
    const bool is_flipped = turn.is_flipped.at(axis);
    result.extents.at(axis) = extents.at(from);
    result.spacing.at(axis) = spacing.at(from);
    result.directions.at(axis) = scaled(directions.at(from), is_flipped ? -1 : 1);
    if (is_flipped)
      result.origin = moved(result.origin, step(from), static_cast<double>(extents.at(from) - 1));
  }
  return result;
}

Turn closest_turn(const Frame& frame, const Frame& reference) {
  Turn best;
  double best_agreement = -1;
  Turn trial;
  do {
    double agreement = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t from = trial.axes.at(axis);
      const bool are_long = frame.extents.at(from) > 1 && reference.extents.at(axis) > 1;
      const double cosine = are_long ? dot(frame.directions.at(from), reference.directions.at(axis)) : 0;
      trial.is_flipped.at(axis) = cosine < 0;
      agreement += std::abs(cosine) + (frame.extents.at(from) == reference.extents.at(axis) ? 1e-3 : 0);
    }
    if (agreement > best_agreement) std::tie(best, best_agreement) = std::pair(trial, agreement);
  } while (std::ranges::next_permutation(trial.axes).found);
  return best;
}

double mismatch(const Frame& frame, const Frame& reference) {
  double furthest = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const Vector offset = moved(corner_of(frame, corner), corner_of(reference, corner), -1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Vector normal = cross(reference.step((axis + 1) % 3), reference.step((axis + 2) % 3));
      furthest = std::max(furthest, std::abs(dot(offset, normal) / reference.voxel_volume()));
    }
  }
  return furthest;
}

std::string difference(const Frame& frame, const Frame& reference, std::size_t rank) {
  std::vector<std::string> parts;
  double turn = 0;
  bool is_stretched = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto length = static_cast<double>(reference.extents.at(axis) - 1);
    const Vector& direction = frame.directions.at(axis);
    const Vector& wanted = reference.directions.at(axis);
    const double angle = std::atan2(length_of(cross(direction, wanted)), dot(direction, wanted));
    if (angle * length > grid_tolerance / 10) turn = std::max(turn, angle);
    is_stretched |=
        std::abs(frame.spacing.at(axis) / reference.spacing.at(axis) - 1) * length > grid_tolerance / 10;
  }
  if (is_stretched) {
    parts.push_back(fmt::format("its spacing is {:.6g} mm, not {:.6g}",
                                fmt::join(std::span(frame.spacing).last(rank), " x "),
                                fmt::join(std::span(reference.spacing).last(rank), " x ")));
  }
  if (turn > 0)
    parts.push_back(fmt::format("its axes are turned by {:.3g} degrees", turn * 180 / std::numbers::pi));
  if (const Vector offset = moved(frame.origin, reference.origin, -1); offset != Vector{})
    parts.push_back(fmt::format("its origin is {:.4g} mm away, by ({:.4g}) in RAS", length_of(offset),
                                fmt::join(offset, ", ")));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace faltung::masks
