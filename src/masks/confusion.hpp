#pragma once

#include <vector>

#include "faltung/masks.hpp"

namespace faltung::masks {

/// Sorts the pairs and adds up those that are listed several times.
[[nodiscard]] ConfusionMatrix matrix_of(std::vector<LabelPair> pairs);

}  // namespace faltung::masks
