#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/triple.hpp"
#include "faltung/view.hpp"

namespace faltung::deconvolution {

/// A PSF on the image's grid.
struct Psf {
  Triple extents{1, 1, 1};         ///< Odd, with the centre in the middle. Missing axes come first.
  std::vector<double> taps;        ///< In C order: finite, not negative, and of sum 1.
  std::vector<std::string> notes;  ///< A sentence for each thing that was done.
};

/// Cleans, centres, resamples and normalises one PSF, which is dense float64 on the host. Each spacing is
/// empty, or has a positive number for each axis. Refuses what is no PSF.
[[nodiscard]] Psf prepare_psf(const ConstView& measured, std::span<const double> spacing,
                              std::span<const double> psf_spacing);

}  // namespace faltung::deconvolution
