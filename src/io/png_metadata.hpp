#pragma once

#include <cstdint>

namespace faltung::io {

struct PngMetadata {
  std::uint32_t pixels_per_unit_x = 0;
  std::uint32_t pixels_per_unit_y = 0;
  std::uint8_t unit = 0;
};

}  // namespace faltung::io
