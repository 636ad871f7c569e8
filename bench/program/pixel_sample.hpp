#pragma once

/// Chooses the outputs of a `same` convolution at which a fault is most likely to show.

#include <cstdint>
#include <vector>

#include "faltung/view.hpp"

namespace faltung::bench {

/// Sorted indices in C order. Both views are dense host arrays of one shape, of float32 or float64.
[[nodiscard]] std::vector<std::int64_t> pixels_to_check(const ConstView& image, const Shape& kernel,
                                                        const ConstView& out);

}  // namespace faltung::bench
