#pragma once

#include "io/image_header.hpp"
#include "io/tiff/metadata.hpp"

namespace faltung::io::tiff {

/// In millimetres along the axis X, Y or Z, by ImageJ's or OME's calibration. A plain file's resolution is
/// meant for printing, and does not count.
[[nodiscard]] std::optional<double> pixel_size(const TiffMetadata& metadata, char axis);

}  // namespace faltung::io::tiff
