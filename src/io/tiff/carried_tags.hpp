#pragma once

/// The tags that place an image, and so carry over from one TIFF file to the next.

#include "io/tiff/metadata.hpp"
#include "io/tiff/tiff_file.hpp"

namespace faltung::io::tiff {

using Tags = std::map<std::uint16_t, TiffMetadata::TagValue>;

/// Those of the selected page.
[[nodiscard]] Tags read_carried_tags(const TiffFile& file);

/// Keeps GeoTIFF's map coordinates right when the image starts so many columns and rows later.
void shift_origin(Tags& tags, double columns, double rows);

}  // namespace faltung::io::tiff
