#include "core/axes.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace faltung {

std::vector<int> distinct_axes(std::span<const int> named, int rank, std::string_view array) {
  std::vector<int> axes;
  for (const int given : named) {
    if (given < -rank || given >= rank) reject("axis {} is outside {} of {} axes", given, array, rank);
    const int axis = (given + rank) % rank;
    if (std::ranges::count(axes, axis) != 0) reject("axis {} is named twice", axis);
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace faltung
