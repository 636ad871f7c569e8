#pragma once

/// GeoTIFF's tags, which tie columns and rows to a map.

#include "io/tiff/movement.hpp"

namespace faltung::io::tiff {

[[nodiscard]] bool is_georeferenced(const Tags& tags);

/// The size of a pixel on the map.
void read_geotiff(ImageHeader& header, const Tags& tags);

/// Keeps each pixel at its place on the map.
void move_geotiff(Tags& tags, const Movement& movement);

}  // namespace faltung::io::tiff
