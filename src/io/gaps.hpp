#pragma once

/// Samples that have no value. A file marks them with NaN or with a number of its choice.

#include <cstdint>
#include <vector>

#include "faltung/view.hpp"

namespace faltung::io {

/// A byte for each element, which is 1 at a gap.
using GapMask = std::vector<std::uint8_t>;

/// Whether an element of the type can be `number`. Floats hold every number, rounded.
[[nodiscard]] bool can_be(ElementType type, double number);

/// The elements of a dense view that are `nodata` or NaN. Of a complex one, the real part counts.
[[nodiscard]] GapMask find_gaps(const ConstView& values, double nodata);

/// Puts `mark` in the gaps of a dense view.
void fill_gaps(const View& values, const GapMask& gaps, double mark);

/// Moves the dense integers that are `nodata` by one, so that they are not taken for gaps.
void step_aside(const View& integers, double nodata);

}  // namespace faltung::io
