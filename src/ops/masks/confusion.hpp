#pragma once

#include <vector>

#include "faltung/masks.hpp"

namespace faltung::masks {

/// Sorts the pairs and adds up those that are listed several times.
[[nodiscard]] ConfusionMatrix matrix_of(std::vector<LabelPair> pairs);

/// Whether labels stand for the uint64 with their bits. Throws if some do and others are negative, since two
/// labels could then pass for one.
[[nodiscard]] bool are_unsigned(const ConfusionMatrix& matrix, ElementType prediction, ElementType reference);

}  // namespace faltung::masks
