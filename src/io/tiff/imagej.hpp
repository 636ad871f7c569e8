#pragma once

/// ImageJ's description is lines of key=value. Pages run over channels, then slices, then frames.

#include "io/tiff/movement.hpp"

namespace faltung::io::tiff {

using Properties = TiffMetadata::Properties;

/// All but the version and the counts.
[[nodiscard]] Properties imagej_properties(const std::string& description);

/// The names of the axes that pages run along, slowest first.
[[nodiscard]] std::string imagej_axes(const Properties& properties);

void read_imagej_calibration(ImageHeader& header, const TiffMetadata& metadata);

/// The source's properties, less the calibration and what no longer holds.
[[nodiscard]] Properties other_imagej_properties(Properties properties, const ImageHeader& header);

/// The header with the names that ImageJ has for its axes, if it allows their order.
[[nodiscard]] std::optional<ImageHeader> as_imagej(ImageHeader header, const Properties& properties);

/// Brings the properties and the resolution tags in line with a header that `as_imagej` gave.
void write_imagej_calibration(Properties& properties, Tags& tags, const ImageHeader& header);

[[nodiscard]] std::string describe_imagej(const ImageHeader& header, const Properties& properties);

/// Corrects the pair of tags that hold Info, slice labels, colour tables, ranges and selections.
void move_imagej_extras(Tags& tags, const ImageHeader& header, const Movement& movement);

}  // namespace faltung::io::tiff
