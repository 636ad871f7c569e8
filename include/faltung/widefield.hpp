#pragma once

#include "faltung/kernels.hpp"

namespace faltung::kernels {

struct WidefieldOptions {
  /// The objective's numerical aperture.
  double na = 0;
  /// Of the emitted light in vacuum, in the unit of `spacing`.
  double wavelength = 0;
  /// The refractive index of the immersion medium, which the sample is taken to share.
  double index = 0;
  /// The size of a voxel along z, y and x, or of a pixel along y and x.
  PerAxis<double> spacing = 0.0;
  /// The odd number of taps along each axis. 0 chooses it from the optics.
  PerAxis<std::int64_t> size = 0;
};

/// The PSF of a wide-field microscope by scalar diffraction, integrated over each voxel. It sums to 1. With
/// two axes it is the focal plane.
[[nodiscard]] Kernel widefield(const WidefieldOptions& options);

}  // namespace faltung::kernels
