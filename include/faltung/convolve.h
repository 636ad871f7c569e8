#ifndef FALTUNG_CONVOLVE_H
#define FALTUNG_CONVOLVE_H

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

/// Outputs along an axis of N samples under K taps: N, N + K - 1, or N - K + 1.
typedef int faltung_mode;
enum { FALTUNG_MODE_SAME, FALTUNG_MODE_FULL, FALTUNG_MODE_VALID };

/// What lies left of `abcd`: the fill value, `aaa`, `cba`, `dcb`, or `bcd`. The default is constant, but
/// reflect for a built-in kernel in mode "same" with a fill of 0.
typedef int faltung_boundary;
enum {
  FALTUNG_BOUNDARY_DEFAULT,
  FALTUNG_BOUNDARY_NEAREST,
  FALTUNG_BOUNDARY_REFLECT,
  FALTUNG_BOUNDARY_MIRROR,
  FALTUNG_BOUNDARY_WRAP,
  FALTUNG_BOUNDARY_CONSTANT
};

/// Propagation makes exactly the outputs whose window holds a NaN or an infinity non-finite. Interpolation
/// leaves NaN samples out, and rescales by the kernel's sum over the sum of the taps used. Preservation
/// interpolates, and then puts NaN back where the sample was NaN; it needs mode "same".
typedef int faltung_nan_policy;
enum { FALTUNG_NAN_PROPAGATE, FALTUNG_NAN_INTERPOLATE, FALTUNG_NAN_PRESERVE };

/// With c = K / 2 + origin on each axis, mode "same" is out[i] = sum k[j] x[i + c - j], and correlation is
/// out[i] = sum conj(k[j]) x[i - c + j].
typedef struct faltung_convolution_options {
  size_t size;
  faltung_mode mode;
  faltung_boundary boundary;
  double fill;
  /// One shift for each filtered axis, or one for all. Only mode "same" takes a non-zero origin.
  const int64_t* origin;
  int64_t origin_count;
  /// The image axis that each of the kernel's last axes applies to; negative ones count from the end. By
  /// default the last axes. The others are a batch. A 2D kernel needs them if the image may be in colour: if
  /// its last axis has length 3 or 4, and the two before are longer. A kernel with more axes than are named
  /// is a stack, whose leading axes broadcast against the batch axes. Those that the image lacks come first
  /// in the result.
  const int* axes;
  int axes_count;
  int correlate;
  /// Divide each kernel by its sum. Here and under interpolation, that must be at least 1% of the sum of the
  /// taps' magnitudes.
  int normalize;
  /// Under interpolation and preservation, a NaN fill marks the outside as missing.
  faltung_nan_policy nan;
  /// The result's type. For `faltung_convolve` the default is that of `out`. Otherwise it is float64 for
  /// float64 images and integers over 16 bits, and else float32; complex if either operand is.
  faltung_element_type dtype;
  faltung_effort effort;
  /// "auto", "direct", "texture", "tensor", "tile-fft", "fft" or "separable".
  const char* method;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the image lives; for an image on the host it
  /// is `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  const char* device;
  /// Roughly how often a plan will run, by default 1000. Device "auto" weighs a GPU's start-up against it.
  int64_t expected_runs;
  /// For images on the host: the most bytes to work in, on host and device together. By default no limit.
  int64_t memory_limit;
  /// For images on the host: called between tiles, on the thread that runs the plan, with the share that is
  /// done, from 0 to 1. Returning 0 ends the run with `FALTUNG_ERROR_CANCELLED`. A plan keeps both pointers.
  int (*on_progress)(double done, void* context);
  void* context;
} faltung_convolution_options;

/// Plans and runs once. Waits for the result, unless `stream` is an OpenCL queue. `out` lies where the image
/// does and must not overlap it.
faltung_status faltung_convolve(faltung_view image, faltung_view kernel, faltung_view out,
                                const faltung_convolution_options* options, const faltung_stream* stream);
faltung_status faltung_convolve_new(faltung_view image, faltung_view kernel,
                                    const faltung_convolution_options* options, const faltung_stream* stream,
                                    faltung_array** result);

/// A convolution prepared for kernels of one shape, and for images of one shape, type and kind of memory.
/// A plan serves one call at a time; different plans may run at once on different threads.
typedef struct faltung_convolution_plan faltung_convolution_plan;

/// `image` is a pattern: its elements are neither read nor written. The kernel is copied.
faltung_status faltung_convolution_plan_create(faltung_view image, faltung_view kernel,
                                               const faltung_convolution_options* options,
                                               faltung_convolution_plan** plan);
void faltung_convolution_plan_destroy(faltung_convolution_plan* plan);
const faltung_plan_info* faltung_convolution_plan_info(faltung_convolution_plan* plan);

/// Takes new taps of the same shape, for the runs that follow it on `stream`. Taps on the image's device are
/// never read back: where the host's would be refused, the results are not finite. After an error the plan
/// keeps its old taps.
faltung_status faltung_convolution_plan_set_kernel(faltung_convolution_plan* plan, faltung_view kernel,
                                                   const faltung_stream* stream);

/// Both views lie where the pattern did, may have any strides, and must not overlap. On device memory the
/// call only queues the work; on host memory it returns when `out` is written.
faltung_status faltung_convolution_plan_run(faltung_convolution_plan* plan, faltung_view image,
                                            faltung_view out, const faltung_stream* stream);
faltung_status faltung_convolution_plan_run_new(faltung_convolution_plan* plan, faltung_view image,
                                                const faltung_stream* stream, faltung_array** result);

/// The adjoint of the plan's linear part, that is without the fill value and any rounding: `input` has the
/// output's shape and type, and `out` the image's shape and the type of the sums. The first call plans it.
faltung_status faltung_convolution_plan_adjoint(faltung_convolution_plan* plan, faltung_view input,
                                                faltung_view out, const faltung_stream* stream);
faltung_status faltung_convolution_plan_adjoint_new(faltung_convolution_plan* plan, faltung_view input,
                                                    const faltung_stream* stream, faltung_array** result);

/// The gradient in the kernel of the real part of sum conj(cotangent) * run(image), whatever the plan's taps.
/// `cotangent` has the output's shape and type, and `out` the kernel's shape and the type of the sums. The
/// first call plans it. A plan that normalises or interpolates has none.
faltung_status faltung_convolution_plan_kernel_gradient(faltung_convolution_plan* plan, faltung_view image,
                                                        faltung_view cotangent, faltung_view out,
                                                        const faltung_stream* stream);

#ifdef __cplusplus
}
#endif

#endif
