#ifndef FALTUNG_DECONVOLVE_H
#define FALTUNG_DECONVOLVE_H

#include <stddef.h>
#include <stdint.h>

#include "faltung/array.h"
#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/plan.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Sums over the finite samples d of one image. Those of an image's blocks add up to the whole image's.
typedef struct faltung_sample_totals {
  double count;
  double light;      ///< The sum of max(d - background, 0).
  double negatives;  ///< How many are below zero.
  double deficit;    ///< The sum of max(-d, 0).
} faltung_sample_totals;

typedef struct faltung_deconvolution_options {
  size_t size;
  /// By default each run finds the number: a trial holds some samples out, and stops where it predicts them
  /// best. Images that share a PSF share the number, which is found on the one of median light.
  int64_t iterations;
  /// A level that the detector adds, in the image's units. It is modelled, and is not in the result.
  double background;
  /// The weight of total variation, whatever the image's units. Useful values lie near 0.002.
  double tv;
  /// The image axis that each of the PSF's last one to three axes applies to. By default the last axes. The
  /// others are a batch, against which a stack of PSFs broadcasts as a stack of kernels does.
  const int* axes;
  int axes_count;
  /// float32 or float64. For `faltung_deconvolve` the default is the type of `out`, and otherwise float64
  /// only for a float64 image.
  faltung_element_type dtype;
  /// The size of the image's voxels along each of those axes, in any one unit. By default they are cubes.
  const double* spacing;
  int64_t spacing_count;
  /// That of the PSF's voxels, which is resampled if they differ. By default the image's.
  const double* psf_spacing;
  int64_t psf_spacing_count;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]", as for convolution.
  const char* device;
  /// The most bytes to work in, on host and device together. By default no limit.
  int64_t memory_limit;
  /// Called several times a second, on the thread that runs the plan, with the share of the time that has
  /// passed. Returning 0 ends the run with `FALTUNG_ERROR_CANCELLED`. A plan keeps both pointers.
  int (*on_progress)(double done, void* context);
  void* context;
} faltung_deconvolution_options;

/// What was done with one PSF. It may grow at its end.
typedef struct faltung_deconvolution_report {
  int64_t iterations;   ///< Of the last run, or 0 before the first.
  int64_t reached_cap;  ///< Whether the trial ended while its predictions were still improving.
  const double* curve;  ///< The error in the held-out samples after 0, 1, 2 and more iterations.
  int64_t curve_count;
  const char* const* psf_notes;  ///< A sentence for each thing that was done to the PSF.
  int64_t psf_notes_count;
} faltung_deconvolution_report;

/// Plans and runs once. Waits for the result, unless `stream` is an OpenCL queue. `out` lies where the image
/// does and must not overlap it.
faltung_status faltung_deconvolve(faltung_view image, faltung_view psf, faltung_view out,
                                  const faltung_deconvolution_options* options, const faltung_stream* stream);
faltung_status faltung_deconvolve_new(faltung_view image, faltung_view psf,
                                      const faltung_deconvolution_options* options,
                                      const faltung_stream* stream, faltung_array** result);

/// Accelerated Richardson-Lucy deconvolution, prepared for PSFs of one shape and for any number of images of
/// one shape, type and kind of memory. The result has the image's shape and units, and is finite and never
/// negative. Samples that are NaN or infinite are missing. A plan serves one call at a time.
typedef struct faltung_deconvolution_plan faltung_deconvolution_plan;

/// `image` is a pattern: its elements are neither read nor written. The PSF is copied.
faltung_status faltung_deconvolution_plan_create(faltung_view image, faltung_view psf,
                                                 const faltung_deconvolution_options* options,
                                                 faltung_deconvolution_plan** plan);
void faltung_deconvolution_plan_destroy(faltung_deconvolution_plan* plan);
const faltung_plan_info* faltung_deconvolution_plan_info(faltung_deconvolution_plan* plan);

/// Takes a new PSF of the same shape. If that is refused, the plan keeps its old one.
faltung_status faltung_deconvolution_plan_set_psf(faltung_deconvolution_plan* plan, faltung_view psf,
                                                  const faltung_stream* stream);

/// Replaces the option, with one number for all PSFs, one for each, or none to find them again.
faltung_status faltung_deconvolution_plan_set_iterations(faltung_deconvolution_plan* plan,
                                                         const int64_t* iterations, int64_t count);

/// Has runs take these in place of their own, where the image is a block of a larger one. There is one for
/// each image of the batch, in C order, or none to have runs find them again.
faltung_status faltung_deconvolution_plan_set_totals(faltung_deconvolution_plan* plan,
                                                     const faltung_sample_totals* totals, int64_t count);

/// Both views lie where the pattern did, may have any strides, and must not overlap. On device memory, the
/// last of the work may still be queued when the call returns.
faltung_status faltung_deconvolution_plan_run(faltung_deconvolution_plan* plan, faltung_view image,
                                              faltung_view out, const faltung_stream* stream);
faltung_status faltung_deconvolution_plan_run_new(faltung_deconvolution_plan* plan, faltung_view image,
                                                  const faltung_stream* stream, faltung_array** result);

/// Only the trial, whatever number the plan has been given. The reports then hold what it found.
faltung_status faltung_deconvolution_plan_find_iterations(faltung_deconvolution_plan* plan,
                                                          faltung_view image, const faltung_stream* stream);

/// The report on the PSF at `index` of the stack, in C order, or null past its end. It lasts until the plan's
/// next run, trial or PSF.
const faltung_deconvolution_report* faltung_deconvolution_plan_reports(faltung_deconvolution_plan* plan,
                                                                       int64_t index);

/// Writes for each axis of the image the samples that a block needs on either side to agree with the whole
/// image, given the same totals and number of iterations.
faltung_status faltung_deconvolution_plan_halo(const faltung_deconvolution_plan* plan, int64_t* halo);

#ifdef __cplusplus
}
#endif

#endif
