#pragma once

#include "ops/deconvolve/request.hpp"

namespace faltung::deconvolution {

/// Overlapping windows of one shape that lie within an image. Each gives the result in its tile, which keeps
/// a halo's distance from the window's edges inside the image.
class Tiling {
 public:
  /// One window, which is the image.
  Tiling(const Triple& image, const Triple& halo) : image_(image), halo_(halo) {}

  [[nodiscard]] std::int64_t count() const { return volume(counts_); }
  [[nodiscard]] Triple window_extents() const;
  [[nodiscard]] Region window(std::int64_t index) const;
  [[nodiscard]] Region tile(std::int64_t index) const;

  /// The next smaller windows that cost the least, for a PSF of these extents.
  [[nodiscard]] std::optional<Tiling> finer(const Triple& psf) const;

 private:
  [[nodiscard]] Triple place_of(std::int64_t index) const;
  [[nodiscard]] std::int64_t start_of(Axis axis, std::int64_t place) const;
  [[nodiscard]] std::int64_t seam_before(Axis axis, std::int64_t place) const;

  Triple image_;
  Triple halo_;
  Triple counts_{1, 1, 1};
};

}  // namespace faltung::deconvolution
