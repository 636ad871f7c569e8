#pragma once

#include "ops/deconvolve/estimator.hpp"

namespace faltung::deconvolution {

/// Iterates on the loaded window without the held-out samples, until the judge has decided. It spoils the
/// samples. `on_iteration` is told how many have been queued.
[[nodiscard]] Judge run_trial(Estimator& estimator, const Psf& psf, Stream stream,
                              const std::function<void(std::int64_t)>& on_iteration);

/// What that takes on the host and the device.
[[nodiscard]] std::int64_t trial_bytes(const Triple& window, const Psf& psf, ElementType real_type,
                                       const Device& device);

}  // namespace faltung::deconvolution
