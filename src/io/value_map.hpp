#pragma once

/// From the numbers that a file stores to the values that they stand for.

#include "faltung/array.hpp"
#include "io/image_header.hpp"

namespace faltung::io {

/// The header of the values. A map that only trades signed for unsigned leaves integers. Any other gives
/// floats, whose gaps are NaN.
[[nodiscard]] ImageHeader with_map_applied(ImageHeader stored);

/// The values of `numbers`, a box of the image that `stored` describes. It may reuse their memory.
[[nodiscard]] Array apply_map(const Array& numbers, const ImageHeader& stored);

}  // namespace faltung::io
