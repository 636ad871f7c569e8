#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/triple.hpp"

namespace faltung::deconvolution {

/// A place between voxels, along z, y and x.
using Point = std::array<double, 3>;

/// A PSF while it is prepared.
struct PsfVolume {
  Triple extents;
  std::vector<double> values = std::vector<double>(volume(extents));

  [[nodiscard]] std::int64_t size() const { return volume(extents); }
  [[nodiscard]] std::int64_t index_of(const Triple& place) const {
    return (place[0] * extents[1] + place[1]) * extents[2] + place[2];
  }
  [[nodiscard]] Triple place_of(std::int64_t index) const {
    return {index / (extents[1] * extents[2]), index / extents[2] % extents[1], index % extents[2]};
  }
  [[nodiscard]] std::int64_t stride(Axis axis) const {
    return axis == x_axis ? 1 : extents[2] * (axis == y_axis ? 1 : extents[1]);
  }

  /// Calls `visit` with the index of each voxel, in C order.
  template <class Visit>
  void for_box(const Triple& begin, const Triple& end, const Visit& visit) const {
    for (auto z = std::max<std::int64_t>(begin[0], 0); z < std::min(end[0], extents[0]); ++z) {
      for (auto y = std::max<std::int64_t>(begin[1], 0); y < std::min(end[1], extents[1]); ++y) {
        for (auto x = std::max<std::int64_t>(begin[2], 0); x < std::min(end[2], extents[2]); ++x)
          visit(index_of({z, y, x}));
      }
    }
  }

  /// The volume in which `change` has made a line of `length` of each line along `axis`.
  template <class Change>
  [[nodiscard]] PsfVolume with_lines(Axis axis, std::int64_t length, const Change& change) const {
    Triple changed = extents;
    changed[axis] = length;
    PsfVolume result{changed};
    std::vector<double> from(extents[axis]);
    std::vector<double> to(length);
    const std::int64_t step = stride(axis);
    for (std::int64_t line = 0; line < size() / extents[axis]; ++line) {
      const std::int64_t outer = line / step;
      for (std::int64_t at = 0; at < extents[axis]; ++at)
        from[at] = values[(outer * extents[axis] + at) * step + line % step];
      change(from, to);
      for (std::int64_t at = 0; at < length; ++at)
        result.values[(outer * length + at) * step + line % step] = to[at];
    }
    return result;
  }
};

}  // namespace faltung::deconvolution
