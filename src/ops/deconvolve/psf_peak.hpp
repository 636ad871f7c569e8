#pragma once

#include "ops/deconvolve/psf_volume.hpp"

namespace faltung::deconvolution {

/// Replaces lone bright pixels away from the bead by the median of their neighbours, and counts them. A peak
/// that is itself one pixel wide stays.
[[nodiscard]] std::int64_t remove_hot_pixels(PsfVolume& psf);

/// The middle of the highest values. Where noise could choose among them, it is the centroid of the summit.
[[nodiscard]] Point find_peak(const PsfVolume& psf, bool is_noisy);

}  // namespace faltung::deconvolution
