#pragma once

/// sCAL gives the size of a pixel in the scene, pHYs that on paper, and oFFs the picture's corner.

#include "io/image_header.hpp"
#include "io/png/source.hpp"

namespace faltung::io::png {

/// Gives a header whose first axes are rows and columns its scales.
void read_pixel_size(const Source& source, ImageHeader& header);

/// Those of the three chunks that can hold the scales.
[[nodiscard]] std::string pixel_size_chunks(const AxisScale& rows, const AxisScale& columns,
                                            bool is_print_size);

}  // namespace faltung::io::png
