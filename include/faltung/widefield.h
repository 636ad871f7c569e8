#ifndef FALTUNG_WIDEFIELD_H
#define FALTUNG_WIDEFIELD_H

#include "faltung/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/// All but `taps` must be set. Each list has a value for each axis, or one for all.
typedef struct faltung_widefield_options {
  size_t size;
  /// The objective's numerical aperture.
  double na;
  /// Of the emitted light in vacuum, in the unit of `spacing`.
  double wavelength;
  /// The refractive index of the immersion medium, which the sample is taken to share.
  double index;
  /// The size of a voxel along z, y and x, or of a pixel along y and x.
  const double* spacing;
  int64_t spacing_count;
  /// The kernel's size: an odd number along each axis. 0 chooses it from the optics.
  const int64_t* taps;
  int64_t taps_count;
} faltung_widefield_options;

/// The PSF of a wide-field microscope by scalar diffraction, integrated over each voxel. It sums to 1. With
/// two axes it is the focal plane.
faltung_status faltung_kernel_widefield(const faltung_widefield_options* options, faltung_kernel** kernel);

#ifdef __cplusplus
}
#endif

#endif
