#pragma once

/// From what TIFF's conventions say to the description of an image.

#include "io/tiff/series.hpp"

namespace faltung::io::tiff {

/// Causes for which an image cannot be filtered, and other formats do not get all of its meaning.
inline constexpr const char* curved_calibration = "ImageJ's calibration of the values is not linear";
inline constexpr const char* scales_of_bands = "each band has its own scale or offset";
inline constexpr const char* hidden_pixels =
    "a transparency mask hides some pixels; convert it to .npy to filter them all";

/// Refuses a series that cannot be read.
[[nodiscard]] ImageHeader header_of(TiffFile& file, const Series& series);

/// Fills in the scales and the meaning of values for a header that has its shape, axes and type. `image` is
/// OME's element, or null.
void calibrate(ImageHeader& header, const TiffMetadata& metadata, const Element* image);

/// What a reader would miss of the header's calibration in a file that says `written` and `image`, as one
/// line of JSON. Empty if nothing.
[[nodiscard]] std::string record_of(const ImageHeader& header, const TiffMetadata& written,
                                    const Element* image);
void apply_record(ImageHeader& header, const std::string& record);

/// The record's key in a description, and its namespace in OME-XML.
inline constexpr const char* record_key = "faltung";

/// Whether any axis has a step that measures something.
[[nodiscard]] bool is_calibrated(const ImageHeader& header);

/// A number that is neither infinite nor NaN.
[[nodiscard]] std::optional<double> finite_number(std::string_view text);

/// Whether two scales differ by rounding and their units at most.
[[nodiscard]] bool is_equivalent(const AxisScale& first, const AxisScale& second);

}  // namespace faltung::io::tiff
