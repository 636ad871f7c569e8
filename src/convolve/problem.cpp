#include "convolve/problem.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung {

std::int64_t fold_index(std::int64_t index, std::int64_t extent, Boundary boundary) {
  if (index >= 0 && index < extent) return index;
  switch (boundary) {
    case Boundary::constant:
      break;
    case Boundary::nearest:
      return std::clamp<std::int64_t>(index, 0, extent - 1);
    case Boundary::reflect: {
      const std::int64_t phase = floor_mod(index, 2 * extent);
      return std::min(phase, 2 * extent - 1 - phase);
    }
    case Boundary::mirror: {
      const std::int64_t period = std::max<std::int64_t>(2 * extent - 2, 1);
      const std::int64_t phase = floor_mod(index, period);
      return std::min(phase, period - phase);
    }
    case Boundary::wrap:
      return floor_mod(index, extent);
  }
  return -1;
}

}  // namespace faltung
