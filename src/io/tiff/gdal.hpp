#pragma once

/// GDAL's two tags: the no-data value as text, and XML with each band's scale, offset, unit and statistics.

#include "io/tiff/movement.hpp"

namespace faltung::io::tiff {

void read_gdal(ImageHeader& header, const Tags& tags);

/// Removes what no longer holds, and sets the no-data value.
void write_gdal(Tags& tags, const ImageHeader& header, const Movement& movement);

}  // namespace faltung::io::tiff
