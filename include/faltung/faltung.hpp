#pragma once

#include <string_view>

#include "faltung/array.hpp"
#include "faltung/compare.hpp"
#include "faltung/components.hpp"
#include "faltung/convert.hpp"
#include "faltung/convolve.hpp"
#include "faltung/deconvolve.hpp"
#include "faltung/device.hpp"
#include "faltung/element_type.hpp"
#include "faltung/error.hpp"
#include "faltung/exact.hpp"
#include "faltung/fft.hpp"
#include "faltung/grids.hpp"
#include "faltung/kernels.hpp"
#include "faltung/masks.hpp"
#include "faltung/mersenne.hpp"
#include "faltung/multiply.hpp"
#include "faltung/plan.hpp"
#include "faltung/view.hpp"
#include "faltung/widefield.hpp"

namespace faltung {

/// The library's version, as "major.minor.patch".
[[nodiscard]] std::string_view version();

}  // namespace faltung
