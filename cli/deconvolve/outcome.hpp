#pragma once

#include <string>
#include <vector>

#include "faltung/deconvolve.hpp"

namespace faltung::cli {

/// Such as "41 iterations, found from the data" or "12 and 500 iterations, ...", with a number for each PSF.
[[nodiscard]] std::string outcome_of(const std::vector<DeconvolutionReport>& reports);

}  // namespace faltung::cli
