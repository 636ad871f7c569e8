#ifndef FALTUNG_KERNELS_H
#define FALTUNG_KERNELS_H

/// Kernels that are described, not listed. A list of widths has `rank` values, slowest axis first. With a
/// rank of 0 it has one value, and the kernel spans the filtered axes: all of the image's, unless the
/// option `axes` names some.

#include "faltung/convolve.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct faltung_kernel faltung_kernel;

/// Each list has a value for each axis, or one for all.
typedef struct faltung_gaussian_options {
  size_t size;
  /// Of the derivative, which is taken per pixel.
  const int* order;
  int64_t order_count;
  /// The taps end so many standard deviations from the centre, by default 4.
  double truncate;
  /// The size of a pixel in the unit of sigma, by default 1.
  const double* spacing;
  int64_t spacing_count;
} faltung_gaussian_options;

/// The taps of SciPy's `gaussian_filter`. A sigma of 0 leaves its axis alone.
faltung_status faltung_kernel_gaussian(const double* sigma, int rank, const faltung_gaussian_options* options,
                                       faltung_kernel** kernel);

/// The mean of `size` samples along each axis.
faltung_status faltung_kernel_box(const int64_t* size, int rank, faltung_kernel** kernel);

/// The mean of the samples within `radius` of the centre. `spacing` is a list like `radius`, or null for 1.
faltung_status faltung_kernel_disk(const double* radius, const double* spacing, int rank,
                                   faltung_kernel** kernel);

/// The outer product of `rank` lines. Unlike the three above it is no built-in.
faltung_status faltung_kernel_separable(const double* const* lines, const int64_t* lengths, int rank,
                                        faltung_kernel** kernel);

void faltung_kernel_destroy(faltung_kernel* kernel);

/// Every tap over `rank` axes, as float64 on the host.
faltung_status faltung_kernel_taps_new(const faltung_kernel* kernel, int rank, faltung_array** result);

/// These four are the functions of `faltung/convolve.h` for such a kernel. None keeps the pointer.
faltung_status faltung_convolve_with(faltung_view image, const faltung_kernel* kernel, faltung_view out,
                                     const faltung_convolution_options* options,
                                     const faltung_stream* stream);
faltung_status faltung_convolve_with_new(faltung_view image, const faltung_kernel* kernel,
                                         const faltung_convolution_options* options,
                                         const faltung_stream* stream, faltung_array** result);
faltung_status faltung_convolution_plan_create_with(faltung_view image, const faltung_kernel* kernel,
                                                    const faltung_convolution_options* options,
                                                    faltung_convolution_plan** plan);
faltung_status faltung_convolution_plan_set_kernel_with(faltung_convolution_plan* plan,
                                                        const faltung_kernel* kernel,
                                                        const faltung_stream* stream);

#ifdef __cplusplus
}
#endif

#endif
