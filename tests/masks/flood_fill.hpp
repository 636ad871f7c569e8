#pragma once

// Components and dilation, stated voxel by voxel.

#include <algorithm>
#include <array>

#include "support.hpp"

namespace faltung::test {

using Voxel = std::array<std::int64_t, 3>;

/// An array of up to three axes.
class Lattice {
 public:
  explicit Lattice(const Shape& shape) { std::ranges::copy(shape, extents_.end() - shape.size()); }

  [[nodiscard]] std::int64_t size() const { return extents_[0] * extents_[1] * extents_[2]; }

  [[nodiscard]] Voxel at(std::int64_t index) const {
    return {index / extents_[2] / extents_[1], index / extents_[2] % extents_[1], index % extents_[2]};
  }

  /// Visits the voxel itself and those that lie a step away along up to `most_axes` axes.
  template <class Visit>
  void around(std::int64_t index, int most_axes, Visit visit) const {
    const Voxel centre = at(index);
    for (int step = 0; step < 27; ++step) {
      const Voxel offset{step / 9 - 1, step / 3 % 3 - 1, step % 3 - 1};
      bool is_near = 3 - std::ranges::count(offset, 0) <= most_axes;
      std::int64_t neighbour = 0;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t place = centre.at(axis) + offset.at(axis);
        is_near = is_near && place >= 0 && place < extents_.at(axis);
        neighbour = neighbour * extents_.at(axis) + place;
      }
      if (is_near) visit(neighbour);
    }
  }

  [[nodiscard]] Labels flood_fill(const Labels& labels) const {
    Labels numbers(labels.size());
    std::int64_t count = 0;
    for (std::int64_t seed = 0; seed < size(); ++seed) {
      if (labels[seed] == 0 || numbers[seed] != 0) continue;
      numbers[seed] = ++count;
      for (Labels open{seed}; !open.empty();) {
        const std::int64_t index = open.back();
        open.pop_back();
        around(index, 3, [&](std::int64_t neighbour) {
          if (labels[neighbour] != labels[seed] || numbers[neighbour] != 0) return;
          numbers[neighbour] = count;
          open.push_back(neighbour);
        });
      }
    }
    return numbers;
  }

  /// By the 18 neighbours across faces and edges.
  [[nodiscard]] Labels dilated(Labels mask, int steps) const {
    for (int step = 0; step < steps; ++step) {
      const Labels before = mask;
      for (std::int64_t index = 0; index < size(); ++index) {
        if (before[index] != 0) around(index, 2, [&](std::int64_t neighbour) { mask[neighbour] = 1; });
      }
    }
    return mask;
  }

 private:
  Voxel extents_{1, 1, 1};
};

}  // namespace faltung::test
