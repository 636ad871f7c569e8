#pragma once

/// The segments that 3D Slicer lists in the header of a .seg.nrrd file.

#include "io/image_header.hpp"

namespace faltung::io {

struct Segment {
  std::string name;
  std::int64_t layer = 0;
  /// Files from before Slicer 4.11 give none. Each segment has a layer, and is all of it that is not 0.
  std::optional<std::int64_t> value = {};
};

/// Whether the header lists segments, or is that of an empty segmentation.
[[nodiscard]] bool is_segmentation(const ImageHeader& header);

/// Slicer stores a segmentation without voxels as one voxel, whose value and place mean nothing.
[[nodiscard]] bool is_empty_segmentation(const ImageHeader& header);

/// In the order of their numbers. Refuses fractional label maps, and segments that are not in one of the
/// `layers` or that share their voxels.
[[nodiscard]] std::vector<Segment> segments_of(const ImageHeader& header, std::int64_t layers);

}  // namespace faltung::io
