#include "io/medical/world.hpp"

#include <algorithm>

#include "io/units.hpp"

namespace faltung::io {

WorldVector default_direction(std::size_t axis) {
  WorldVector direction{};
  direction.at(axis) = 1;
  return swap_lps(direction);
}

AxisScale scale_of_step(double step, const std::string& unit) {
  return std::isnormal(step) ? AxisScale{std::abs(step), unit} : AxisScale{};
}

void set_pose(ImageHeader& header, Pose pose) {
  const std::vector<int> spatial = header.spatial_axes();
  const auto default_of = [&](int axis) { return default_direction(header.axes[axis] - 'X'); };
  const auto is_default = [&](int axis) {
    return length_of(moved(pose.directions[axis], default_of(axis), -1)) < 1e-7;
  };
  if (std::isfinite(length_of(pose.origin)) && std::ranges::all_of(spatial, is_default)) {
    for (const int axis : spatial) {
      AxisScale& scale = header.scales[axis];
      scale.start = dot(pose.origin, default_of(axis)) * unit_factor("mm", scale.unit).value_or(1) + 0;
    }
  }
  header.pose = std::move(pose);
}

}  // namespace faltung::io
