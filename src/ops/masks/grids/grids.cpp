#include "faltung/grids.hpp"

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/masks/grids/frame.hpp"

namespace faltung {
namespace {

using masks::Frame;
using masks::Turn;

/// Distances are then off by 0.05% at most.
constexpr double greatest_shear = 1e-3;

/// One side of a comparison.
struct Image {
  Image(const VoxelGrid& given, std::string_view role)
      : grid(given), name(given.name.empty() ? role : given.name) {
    const std::size_t rank = grid.shape.size();
    if (rank > 3) reject("{} is {}, but a grid has at most three axes", name, to_string(grid.shape));
    static_cast<void>(element_count(grid.shape));
    if ((has_geometry() && grid.spacing.size() != rank) ||
        (has_position() && (grid.directions.size() != rank || !has_geometry()))) {
      reject(
          "{} has {} axes, {} spacings and {} directions; give one for each axis, and no direction without "
          "a spacing",
          name, rank, grid.spacing.size(), grid.directions.size());
    }
  }

  [[nodiscard]] bool has_geometry() const { return !grid.spacing.empty(); }
  [[nodiscard]] bool has_position() const { return !grid.directions.empty(); }
  [[nodiscard]] Frame frame() const { return {grid, has_position()}; }

  [[nodiscard]] bool has_spacing() const {
    return has_geometry() &&
           std::ranges::all_of(frame().spacing, [](double step) { return std::isnormal(step) && step > 0; });
  }

  [[nodiscard]] std::string extent() const {
    if (!has_geometry()) return to_string(grid.shape);
    return fmt::format("{} voxels of {:.6g} mm", to_string(grid.shape), fmt::join(grid.spacing, " x "));
  }

  const VoxelGrid& grid;
  std::string_view name;
};

void require_volume(const Image& image) {
  const Frame frame = image.frame();
  if (image.has_geometry() && !(image.has_spacing() && std::isnormal(frame.voxel_volume()) &&
                                std::isfinite(world::length_of(frame.origin))))
    reject("{}: the header's voxels have no size or no finite position; repair it, or give ignore_geometry",
           image.name);
}

void require_extents(const Image& prediction, const Image& reference, const Frame& frame, const Frame& wanted,
                     bool is_by_position) {
  if (frame.extents == wanted.extents) return;
  const std::string_view advice =
      !std::ranges::is_permutation(frame.extents, wanted.extents) ? "resample one to the other's grid"
      : is_by_position ? "by their headers, the long and short axes point different ways"
                       : "the axes are compared by index, slowest first, so transpose one";
  reject("{} is {}, but {} is {}; {}", prediction.name, prediction.extent(), reference.name,
         reference.extent(), advice);
}

/// nibabel's arrays have their axes in the reverse of most other libraries' order, and only a shape can tell.
void require_one_order(const Image& bare, const Image& other) {
  Shape shape = bare.grid.shape;
  std::erase(shape, 1);
  if (bare.has_geometry() || !other.has_geometry() ||
      !std::equal(shape.begin(), shape.end(), shape.rbegin()) ||
      std::ranges::count_if(shape, [](std::int64_t extent) { return extent > 1; }) < 2)
    return;
  reject(
      "{} has no geometry, and its shape {} fits {} both as it is and with its axes reversed, as nibabel and "
      "SimpleITK differ; transpose it if need be, and give ignore_geometry to compare by index",
      bare.name, to_string(bare.grid.shape), other.name);
}

void require_corners(const Image& prediction, const Image& reference, const Frame& frame,
                     const Frame& wanted) {
  const double voxels = masks::mismatch(frame, wanted);
  if (voxels <= masks::grid_tolerance) return;
  reject(
      "{} is not on the grid of {}: {}; corners are up to {:.3g} voxels apart, and the limit is {}; resample "
      "it, or give ignore_geometry to compare by index",
      prediction.name, reference.name, masks::difference(frame, wanted, reference.grid.shape.size()), voxels,
      masks::grid_tolerance);
}

void require_right_angles(const Image& image) {
  if (image.frame().shear() > greatest_shear)
    reject(
        "{}: its axes are not at right angles, so distances would be wrong; resample it, or give "
        "ignore_geometry",
        image.name);
}

/// `measured` is the frame that gives the spacing, if any does.
GridAlignment alignment_of(const Turn& turn, const Image& prediction, const Image& reference,
                           const Frame* measured) {
  GridAlignment alignment;
  alignment.prediction_rank = static_cast<int>(prediction.grid.shape.size());
  for (std::size_t axis = 3 - reference.grid.shape.size(); axis < 3; ++axis) {
    alignment.axes.push_back(
        std::max(static_cast<int>(turn.axes.at(axis)) + alignment.prediction_rank - 3, -1));
    alignment.is_flipped.push_back(turn.is_flipped.at(axis));
    if (measured != nullptr) alignment.spacing.push_back(measured->spacing.at(axis));
  }
  return alignment;
}

void require_alignment(const ConstView& view, const GridAlignment& alignment) {
  const int rank = alignment.prediction_rank;
  bool fits = rank >= 0 && rank <= std::ssize(view.shape()) &&
              alignment.is_flipped.size() == alignment.axes.size() &&
              std::ranges::all_of(alignment.axes, [rank](int axis) { return axis >= -1 && axis < rank; });
  for (int axis = 0; fits && axis < rank; ++axis)
    fits = std::ranges::count(alignment.axes, axis) == 1 || view.shape()[view.rank() - rank + axis] == 1;
  if (!fits) reject("the prediction is {}, which the alignment was not made for", to_string(view.shape()));
}

}  // namespace

GridAlignment align_grids(const VoxelGrid& prediction, const VoxelGrid& reference,
                          const AlignOptions& options) {
  const Image predicted(prediction, "the prediction");
  const Image actual(reference, "the reference");
  const bool is_heeded = !options.ignore_geometry;
  if (is_heeded) {
    require_volume(predicted);
    require_volume(actual);
  }
  const bool is_by_position = is_heeded && predicted.has_position() && actual.has_position();
  const Frame stored(prediction, is_by_position);
  const Frame wanted(reference, is_by_position);
  const Turn turn = is_by_position ? masks::closest_turn(stored, wanted) : Turn{};
  const Frame frame = stored.turned(turn);
  require_extents(predicted, actual, frame, wanted, is_by_position);
  if (is_heeded) {
    require_one_order(predicted, actual);
    require_one_order(actual, predicted);
    if (predicted.has_geometry() && actual.has_geometry()) require_corners(predicted, actual, frame, wanted);
    if (options.distances) require_right_angles(actual.has_position() ? actual : predicted);
  }
  const Frame* const fallback = is_heeded && predicted.has_spacing() ? &frame : nullptr;
  GridAlignment alignment = alignment_of(turn, predicted, actual, actual.has_spacing() ? &wanted : fallback);
  alignment.is_by_position = is_by_position;
  return alignment;
}

ConstView reoriented(const ConstView& prediction, const GridAlignment& alignment) {
  require_alignment(prediction, alignment);
  Address first = prediction.address();
  Shape shape(prediction.shape().begin(), prediction.shape().end() - alignment.prediction_rank);
  Strides strides(prediction.strides().begin(), prediction.strides().end() - alignment.prediction_rank);
  const std::size_t leading = shape.size();
  for (std::size_t axis = 0; axis < alignment.axes.size(); ++axis) {
    const int from = alignment.axes[axis];
    shape.push_back(from < 0 ? 1 : prediction.shape()[leading + from]);
    strides.push_back(from < 0 ? 0 : prediction.strides()[leading + from]);
    if (!alignment.is_flipped[axis] || shape.back() == 0) continue;
    first.offset += (shape.back() - 1) * strides.back();
    strides.back() = -strides.back();
  }
  return {first, prediction.type(), shape, strides};
}

}  // namespace faltung
