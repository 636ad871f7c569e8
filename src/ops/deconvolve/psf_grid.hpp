#pragma once

#include "ops/deconvolve/psf_volume.hpp"

namespace faltung::deconvolution {

/// The PSF on a grid of odd extents whose middle voxel is centred at `centre`, and whose voxels are `ratios`
/// times as large. No light is lost. Along an axis with a ratio of 1 and a whole centre the values are
/// copied. If it `trims`, empty margins go.
[[nodiscard]] PsfVolume on_grid(PsfVolume psf, const Point& centre, const Point& ratios, bool trims);

}  // namespace faltung::deconvolution
