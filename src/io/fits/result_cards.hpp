#pragma once

/// What a header says once an operation has changed its image.

#include "io/fits/file.hpp"
#include "io/image_header.hpp"

namespace faltung::io::fits {

/// Whether the image still answers to the coordinates of a FITS header.
[[nodiscard]] bool is_from_fits(const ImageHeader& header);

/// Whether the image has other pixel coordinates than it had in the shape `before`.
[[nodiscard]] bool is_regridded(const ImageHeader& header, const Shape& before);

/// Turns the cards that a change of the image's values has made false into history.
void retire_false_cards(Cards& cards, const ImageHeader& header);

/// All but the cards of storage, for a result in the place of an image. With `inherits`, the primary header
/// of the input is in the output, and holds nothing that is false of the result's values.
[[nodiscard]] Cards result_cards(const ImageHeader& header, const Origin& place, bool inherits);

/// The same from the description alone.
[[nodiscard]] Cards described_cards(const ImageHeader& header);

}  // namespace faltung::io::fits
