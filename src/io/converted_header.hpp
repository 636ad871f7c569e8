#pragma once

#include <span>

#include "io/image_header.hpp"

namespace faltung::io {

/// The header of the image whose axis i is axis `order[i]` of `header`'s. Axes take their names, pixel sizes
/// and world coordinates with them; what cannot be kept right is dropped.
[[nodiscard]] ImageHeader transposed(const ImageHeader& header, std::span<const int> order);

/// For an image whose values were scaled.
void drop_unit_of_values(ImageHeader& header);

}  // namespace faltung::io
