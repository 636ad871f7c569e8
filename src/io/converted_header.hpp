#pragma once

/// The description of a result, from that of an image as it was read.

#include <span>

#include "io/image_header.hpp"

namespace faltung::io {

/// Of the image whose axis i is axis `order[i]` of `header`'s.
[[nodiscard]] ImageHeader transposed(const ImageHeader& header, std::span<const int> order);

/// Of an image of `shape` whose first element has the indices `offset` in `header`'s grid.
[[nodiscard]] ImageHeader on_shifted_grid(ImageHeader header, const Shape& shape, const Shape& offset);

/// For an image whose values were computed anew.
void note_new_values(ImageHeader& header);

/// For one whose values were also rescaled.
void drop_unit_of_values(ImageHeader& header);

}  // namespace faltung::io
