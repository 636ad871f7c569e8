#pragma once

#include <optional>

#include "ops/deconvolve/psf_volume.hpp"

namespace faltung::deconvolution {

struct PsfBackground {
  double level = 0;
  double noise = 0;  ///< A standard deviation.
  double error = 0;  ///< That of the level.
};

/// The camera's offset and noise under a bead. A computed PSF has none, however bright its tails are.
/// `is_counts` says that the values were whole numbers.
[[nodiscard]] std::optional<PsfBackground> find_background(const PsfVolume& psf, bool is_counts);

/// Leaves no negative value. Light under the noise is kept as its local mean, since clipping the noise would
/// add a pedestal, and a threshold would cut off the cone of a wide-field PSF.
void remove_background(PsfVolume& psf, const PsfBackground& background);

}  // namespace faltung::deconvolution
