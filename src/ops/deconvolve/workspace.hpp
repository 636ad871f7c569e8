#pragma once

#include "ops/deconvolve/estimator.hpp"
#include "ops/deconvolve/tiling.hpp"

namespace faltung::deconvolution {

/// The largest windows that fit, and the estimator for them.
struct Workspace {
  Tiling tiling;
  std::unique_ptr<Estimator> estimator;
  std::int64_t bytes = 0;  ///< All that counts against the limit.
  double widening = 1;     ///< That of the halo which was asked for.
};

/// How much wider a halo must be for so many iterations. The effect of an edge spreads with their root.
[[nodiscard]] double widening_for(std::int64_t iterations);

/// `box_bytes` is what the caller needs for each sample of a window. The halo is widened as far as the limit
/// allows.
[[nodiscard]] Workspace fit_workspace(const Request& request, const PsfStack& psfs, const Device& device,
                                      std::int64_t box_bytes, double widening);

}  // namespace faltung::deconvolution
