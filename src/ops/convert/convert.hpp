#pragma once

#include <vector>

#include "faltung/convert.hpp"

namespace faltung {

/// The source's axis for each axis of the result. Refuses options that an array of this type and rank cannot
/// take.
[[nodiscard]] std::vector<int> checked_axis_order(ElementType type, std::size_t rank,
                                                  const ConvertOptions& options);

}  // namespace faltung
