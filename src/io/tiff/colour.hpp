#pragma once

/// What the samples of a pixel are: the colour model, a palette, alpha.

#include "io/tiff/movement.hpp"
#include "io/tiff/tiff_file.hpp"

namespace faltung::io::tiff {

/// That of the samples as they are read.
[[nodiscard]] std::uint64_t colour_model_of(const Tags& tags);

void read_colour(ImageHeader& header, const TiffMetadata& metadata, const PageShape& page);

/// Keeps the source's colour model where it still applies, with its tables and profile. `tags` still have the
/// source's compression.
void write_colour(Tags& tags, const ImageHeader& header, const Movement& movement, const PageShape& page);

}  // namespace faltung::io::tiff
