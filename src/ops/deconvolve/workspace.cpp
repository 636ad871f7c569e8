#include "ops/deconvolve/workspace.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/deconvolve/trial.hpp"

namespace faltung::deconvolution {
namespace {

/// The rest is left to the caller's arrays and to other programs.
std::int64_t usable_bytes(const Device& device) {
  return device.info.memory_bytes / 4 * (device.info.is_gpu ? 3 : 2);
}

class Fitter {
 public:
  Fitter(const Request& request, const PsfStack& psfs, const Device& device, std::int64_t box_bytes)
      : request_(request), psfs_(psfs), device_(device), box_bytes_(box_bytes) {}

  /// The smallest windows if none fit.
  [[nodiscard]] Workspace fit(std::int64_t limit, double widening) const {
    for (double tried = widening;; tried = std::max(0.8 * tried, 1.0)) {
      Triple halo = psfs_.halo();
      for (std::int64_t& width : halo) width = std::llround(tried * static_cast<double>(width));
      Workspace workspace = fit(limit, halo);
      workspace.widening = widening;
      if (workspace.bytes <= limit || tried == 1) return workspace;
    }
  }

 private:
  [[nodiscard]] Workspace fit(std::int64_t limit, const Triple& halo) const {
    Tiling tiling(request_.extents, halo);
    double scratch_share = 0;  // Beside the arrays, in the last attempt.
    for (;;) {
      const std::optional<Tiling> finer = tiling.finer(psfs_.extents());
      const Triple window = tiling.window_extents();
      const std::int64_t arrays = array_bytes(window);
      const bool may_fit = static_cast<double>(arrays) * (1 + scratch_share) <= static_cast<double>(limit) &&
                           can_allocate(window);
      if (may_fit || !finer) {
        // On a device, each recipe that is tried costs a compile.
        const double slowdown = !finer ? 8 : device_.memory == Memory::host ? 1.5 : 1;
        const auto build = [&](std::int64_t bytes) {
          return std::make_unique<Estimator>(request_, psfs_, window, device_, Thrift{bytes, slowdown});
        };
        auto estimator = build((limit - arrays) / 2);
        if (!finer && arrays < limit && arrays + estimator->scratch_bytes() > limit) {
          // One convolution may need more than its half, and the other can spare it.
          estimator.reset();
          estimator = build(0);
        }
        const std::int64_t scratch = estimator->scratch_bytes();
        if (arrays + scratch <= limit || !finer) return {tiling, std::move(estimator), arrays + scratch};
        scratch_share = static_cast<double>(scratch) / static_cast<double>(arrays);
      }
      tiling = *finer;
    }
  }

  [[nodiscard]] std::int64_t array_bytes(const Triple& window) const {
    return Estimator::array_bytes(request_, psfs_, window) + volume(window) * box_bytes_ +
           trial_bytes(window, psfs_[0], request_.real_type, device_);
  }

  [[nodiscard]] bool can_allocate(const Triple& window) const {
    const std::int64_t bytes =
        volume(forward_problem(request_, psfs_, window).input) * size_of(request_.real_type);
    return device_.memory == Memory::host || bytes <= device_.limits.allocation_bytes;
  }

  const Request& request_;
  const PsfStack& psfs_;
  const Device& device_;
  std::int64_t box_bytes_;
};

}  // namespace

double widening_for(std::int64_t iterations) {
  return std::clamp(std::ceil(4 * std::sqrt(static_cast<double>(iterations) / 36)) / 4, 1.0, 8.0);
}

Workspace fit_workspace(const Request& request, const PsfStack& psfs, const Device& device,
                        std::int64_t box_bytes, double widening) {
  const Fitter fitter(request, psfs, device, box_bytes);
  const std::int64_t asked = request.options.memory_limit;
  std::int64_t limit = asked == 0 ? usable_bytes(device) : std::min(asked, usable_bytes(device));
  for (int attempts_left = 4;; --attempts_left) {
    std::int64_t tried = limit;
    try {
      Workspace workspace = fitter.fit(limit, widening);
      tried = workspace.bytes;
      if (tried > limit) {
        attempts_left = 0;
        fail(limit == asked ? ErrorKind::invalid_argument : ErrorKind::out_of_memory,
             "{} bytes of memory are too few for a PSF of {}; the least limit that works is {} bytes ({}K)",
             limit, to_string(request.psf_shape), tried, ceil_div(tried, 1024));
      }
      workspace.estimator->allocate();
      return workspace;
    } catch (const Error& error) {
      // Other programs may hold much of the device's memory.
      if (error.kind() != ErrorKind::out_of_memory || attempts_left == 0) throw;
      limit = tried / 2;
    }
  }
}

}  // namespace faltung::deconvolution
