#pragma once

#include "deconvolve/psf_argument.hpp"

namespace faltung::cli {

/// Sets the two spacings from the list of --psf-spacing. A size without a unit is in the image's.
void set_named_spacing(GivenPsf& psf, const io::ImageHeader& image, const std::vector<io::AxisScale>& named);

/// Sets them from the PSF's file. Along an axis where either file gives none, the two are taken to agree.
void set_file_spacing(GivenPsf& psf, const io::ImageHeader& image, const io::ImageHeader& file);

}  // namespace faltung::cli
