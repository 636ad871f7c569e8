// Both kinds of volume are a regular pattern seen through a warp, which shifts each coordinate by a smooth
// function of the other two. That takes three planes of sines, and then a few look-ups for each voxel.

#include "program/label_volumes.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "program/data.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::bench {
namespace {

/// Within plus and minus half of `scale`, and changing over a few times that.
std::vector<float> wavy_plane(std::int64_t side, double scale, Random& random) {
  std::vector<float> plane(side * side);
  std::vector<float> across(side);
  for (const double share : {0.25, 0.15, 0.1}) {
    const auto wave = [&] {
      return [pace = (0.2 + 0.3 * random.uniform()) / share / scale,
              phase = 7 * random.uniform()](std::int64_t at) { return std::sin(pace * at + phase); };
    };
    const auto along_rows = wave();
    const auto along_columns = wave();
    for (std::int64_t x = 0; x < side; ++x) across[x] = static_cast<float>(share * scale * along_columns(x));
    for (std::int64_t y = 0; y < side; ++y) {
      const auto height = static_cast<float>(along_rows(y));
      for (std::int64_t x = 0; x < side; ++x) plane[y * side + x] += height * across[x];
    }
  }
  return plane;
}

/// `label_at` takes the warped z, y and x.
template <class LabelAt>
Volumes warped(std::int64_t side, double scale, const LabelAt& label_at) {
  const std::int64_t pitch = side + std::ranges::max(displacement);
  Random random(1);
  const std::array planes{wavy_plane(pitch, scale, random), wavy_plane(pitch, scale, random),
                          wavy_plane(pitch, scale, random)};
  const auto draw = [&](const std::array<std::int64_t, 3>& from) {
    Array volume(ElementType::uint8, {side, side, side});
    parallel_for(side, num_threads(), [&](std::int64_t slice, int) {
      std::uint8_t* out = volume.data<std::uint8_t>() + slice * side * side;
      const std::int64_t z = from[0] + slice;
      for (std::int64_t y = from[1]; y < from[1] + side; ++y) {
        for (std::int64_t x = from[2]; x < from[2] + side; ++x) {
          *out++ = label_at(static_cast<float>(z) + planes[0][y * pitch + x],
                            static_cast<float>(y) + planes[1][z * pitch + x],
                            static_cast<float>(x) + planes[2][z * pitch + y]);
        }
      }
    });
    return volume;
  };
  return {draw(displacement), draw({})};
}

}  // namespace

Volumes blobs(std::int64_t side) {
  constexpr int width = 32;
  const std::int64_t cells = side / width + 4;
  std::vector<std::uint8_t> labels(cells * cells * cells);
  Random random(2);
  for (std::uint8_t& label : labels) label = random.below(label_count + 1);
  const auto cell = [](float at) { return static_cast<int>(at + width) / width; };
  return warped(side, width, [&](float z, float y, float x) {
    return labels[(cell(z) * cells + cell(y)) * cells + cell(x)];
  });
}

Volumes organs(std::int64_t side) {
  constexpr std::array counts{3, 5, 7};
  static_assert(counts[0] * counts[1] * counts[2] == label_count);
  const float margin = 0.1F * static_cast<float>(side);
  const float per_voxel = 1 / (static_cast<float>(side) - 2 * margin);
  return warped(side, margin, [&](float z, float y, float x) {
    int label = 0;
    float square = 0;
    // An ellipsoid in each cell of a grid, large enough to press against its neighbours.
    const auto is_in_grid = [&](float at, int count) {
      const float place = (at - margin) * per_voxel * static_cast<float>(count);
      const int cell = static_cast<int>(place);
      const float from_centre = place - static_cast<float>(cell) - 0.5F;
      label = label * count + cell;
      square += from_centre * from_centre;
      return place >= 0 && cell < count;
    };
    const bool is_inside = is_in_grid(z, counts[0]) && is_in_grid(y, counts[1]) && is_in_grid(x, counts[2]);
    return static_cast<std::uint8_t>(is_inside && square < 0.3F ? label + 1 : 0);
  });
}

Array mask_of(const ConstView& labels) {
  const std::int64_t side = labels.shape()[0];
  const std::int64_t area = side * side;
  Array mask(ElementType::boolean, {2 * side, 2 * side, 2 * side});
  parallel_for(8 * side, num_threads(), [&](std::int64_t index, int) {
    const std::uint8_t* const from = labels.data<std::uint8_t>() + index % side * area;
    std::transform(from, from + area, mask.data<bool>() + index * area,
                   [bit = index / side](int label) { return (label * 157 >> bit & 1) != 0; });
  });
  return mask;
}

}  // namespace faltung::bench
