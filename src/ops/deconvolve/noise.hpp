#pragma once

#include <span>

#include "core/triple.hpp"

namespace faltung::deconvolution {

/// The least distance along `axis`, up to `limit`, at which the noise of two samples is nearly independent.
/// That is 1 for a camera's own samples, and more once they are resampled or smoothed. `samples` is a dense
/// block in C order, in any unit. Those that are not finite are missing.
[[nodiscard]] std::int64_t noise_length(std::span<const double> samples, const Triple& extents, Axis axis,
                                        std::int64_t limit);

}  // namespace faltung::deconvolution
