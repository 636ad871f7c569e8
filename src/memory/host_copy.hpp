#pragma once

#include "faltung/view.hpp"
#include "memory/scaling.hpp"

namespace faltung {

/// Copies between two host views of one shape that do not overlap. Where the types differ, integers are
/// rounded half to even and saturate, and NaN becomes 0.
void convert_on_host(const ConstView& source, const View& destination, const Scaling& scaling = {});

}  // namespace faltung
