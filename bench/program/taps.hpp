#pragma once

#include <string>
#include <vector>

#include "faltung/array.hpp"

namespace faltung::bench {

inline const std::vector<std::string> taps_names{"random", "bell", "disk", "gaussian"};

/// Dense signed taps with a positive sum and an L2 norm near 1/2, so that few integer results saturate.
[[nodiscard]] Array random_kernel(const Shape& shape);

/// A float64 kernel of one of `taps_names`. All but `random` are non-negative, and sum to 1.
[[nodiscard]] Array named_kernel(const std::string& name, const Shape& shape);

}  // namespace faltung::bench
