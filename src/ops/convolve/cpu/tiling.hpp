#pragma once

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "ops/convolve/cpu/box_io.hpp"

namespace faltung::convolution::cpu {

/// A box cut into tiles in C order. The last tile along an axis may be smaller.
class Tiling {
 public:
  Tiling(const Box& whole, const Triple& tile)
      : whole_(whole),
        tile_(tile),
        counts_{ceil_div(whole.extent[0], tile[0]), ceil_div(whole.extent[1], tile[1]),
                ceil_div(whole.extent[2], tile[2])} {}

  [[nodiscard]] const Triple& counts() const { return counts_; }
  [[nodiscard]] std::int64_t size() const { return volume(counts_); }

  [[nodiscard]] Box operator[](std::int64_t index) const {
    Box box;
    for (std::size_t axis = 3; axis-- > 0; index /= counts_[axis]) {
      const std::int64_t offset = index % counts_[axis] * tile_[axis];
      box.origin[axis] = whole_.origin[axis] + offset;
      box.extent[axis] = std::min(tile_[axis], whole_.extent[axis] - offset);
    }
    return box;
  }

 private:
  Box whole_;
  Triple tile_;
  Triple counts_;
};

/// The samples under a box of outputs.
constexpr Triple with_halo(const Triple& outputs, const Triple& kernel) {
  return {outputs[0] + kernel[0] - 1, outputs[1] + kernel[1] - 1, outputs[2] + kernel[2] - 1};
}

}  // namespace faltung::convolution::cpu
