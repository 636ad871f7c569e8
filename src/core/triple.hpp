#pragma once

#include <array>
#include <cstdint>

namespace faltung {

/// Along z, y and x. Axes that a problem does not use have extent 1.
using Triple = std::array<std::int64_t, 3>;
enum Axis : std::size_t { z_axis, y_axis, x_axis };

constexpr std::int64_t volume(const Triple& extents) { return extents[0] * extents[1] * extents[2]; }

}  // namespace faltung
