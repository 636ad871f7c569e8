#pragma once

#include "ops/deconvolve/estimator.hpp"
#include "ops/deconvolve/tiling.hpp"

namespace faltung::deconvolution {

/// The largest windows that fit, and the estimator for them.
struct Workspace {
  Tiling tiling;
  std::unique_ptr<Estimator> estimator;
  std::int64_t bytes = 0;  ///< All that counts against the limit.
};

/// `box_bytes` is what the caller needs for each sample of a window.
[[nodiscard]] Workspace fit_workspace(const Request& request, const PsfStack& psfs, const Device& device,
                                      std::int64_t box_bytes);

}  // namespace faltung::deconvolution
