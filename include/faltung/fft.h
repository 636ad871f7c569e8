#ifndef FALTUNG_FFT_H
#define FALTUNG_FFT_H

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

/// Which direction is divided by the number of points; "ortho" divides both by its square root.
typedef int faltung_norm;
enum { FALTUNG_NORM_BACKWARD, FALTUNG_NORM_ORTHO, FALTUNG_NORM_FORWARD };

/// The forward transform is out[k] = sum x[j] exp(-2 pi i j k / n) along each axis, as NumPy's `fftn`.
/// It is computed in float64 for float64 and complex128 input and integers over 16 bits, and else in float32.
typedef struct faltung_fft_options {
  size_t size;
  int inverse;
  /// Forward, real samples give the n / 2 + 1 frequencies from 0 up along the last of `axes`, as `rfftn`.
  /// The inverse takes those and gives real samples, as `irfftn`.
  int real;
  /// Negative ones count from the end. By default all, or the last ones if `shape` is given. The others are
  /// a batch.
  const int* axes;
  int axes_count;
  /// The length along each of `axes`, to which the input is cut or padded with zeros; -1 keeps the input's.
  /// By default a real inverse of m frequencies has 2 (m - 1) samples.
  int shape_count;
  const int64_t* shape;
  /// "auto", "native" or "cufft". "auto" never takes cuFFT.
  const char* method;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the input lives; for input on the host it is
  /// `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  const char* device;
  faltung_norm norm;
  faltung_effort effort;
  /// Roughly how often a plan will run, by default 1000. Device "auto" weighs a GPU's start-up against it.
  int64_t expected_runs;
} faltung_fft_options;

/// Plans and runs once, on views as for `faltung_fft_plan_run`. Waits, unless `stream` is an OpenCL queue.
faltung_status faltung_fft(faltung_view input, faltung_view out, const faltung_fft_options* options,
                           const faltung_stream* stream);
faltung_status faltung_fft_new(faltung_view input, const faltung_fft_options* options,
                               const faltung_stream* stream, faltung_array** result);

/// A Fourier transform prepared for inputs of one shape, type and kind of memory.
/// A plan serves one call at a time; different plans may run at once on different threads.
typedef struct faltung_fft_plan faltung_fft_plan;

/// `input` is a pattern: its elements are neither read nor written. Views with its order of strides run
/// fastest.
faltung_status faltung_fft_plan_create(faltung_view input, const faltung_fft_options* options,
                                       faltung_fft_plan** plan);
void faltung_fft_plan_destroy(faltung_fft_plan* plan);
const faltung_plan_info* faltung_fft_plan_info(faltung_fft_plan* plan);

/// Both views lie where the pattern did and may have any strides. They may overlap, which makes the
/// transform in place; otherwise the input stays as it is. On device memory the call only queues the work,
/// except for "cufft" on OpenCL; on host memory it returns when `out` is written.
faltung_status faltung_fft_plan_run(faltung_fft_plan* plan, faltung_view input, faltung_view out,
                                    const faltung_stream* stream);
faltung_status faltung_fft_plan_run_new(faltung_fft_plan* plan, faltung_view input,
                                        const faltung_stream* stream, faltung_array** result);

#ifdef __cplusplus
}
#endif

#endif
