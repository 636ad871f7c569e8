#pragma once

/// tifffile's description: a JSON object with the shape, and perhaps the axes and a user's own entries.

#include "io/tiff/metadata.hpp"

namespace faltung::io::tiff {

/// The text as a JSON string.
[[nodiscard]] std::string json_of(const std::string& text);

/// The values of `entries` are JSON.
[[nodiscard]] std::string describe_shaped(const ImageHeader& header, const TiffMetadata::Properties& entries);

}  // namespace faltung::io::tiff
