#ifndef FALTUNG_EXACT_H
#define FALTUNG_EXACT_H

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

/// Along an axis of N and K terms: all N + K - 1 sums, the N from K / 2, the N - K + 1 that take all K terms,
/// or for N = K the sums modulo x^N - 1 or x^N + 1. For "valid" the second operand may be the larger one.
typedef int faltung_exact_mode;
enum {
  FALTUNG_EXACT_FULL,
  FALTUNG_EXACT_SAME,
  FALTUNG_EXACT_VALID,
  FALTUNG_EXACT_CYCLIC,
  FALTUNG_EXACT_NEGACYCLIC
};

/// out[i] = sum a[i - j] b[j], for integers or bool of the same one to three axes. Nothing is rounded, and a
/// sum that does not fit is `FALTUNG_ERROR_OVERFLOW`, which leaves the output as it was.
typedef struct faltung_exact_options {
  size_t size;
  /// At least 2, or 0 for none. With it the result is uint64 from 0 up to the modulus, and else int64.
  uint64_t modulus;
  /// "auto", "direct", "ntt", "galois" or "nussbaumer".
  const char* method;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where `a` lives; for `a` on the host it is
  /// `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  const char* device;
  faltung_exact_mode mode;
  faltung_effort effort;
  /// Roughly how often a plan will run, by default 1000. Device "auto" weighs a GPU's start-up against it.
  int64_t expected_runs;
} faltung_exact_options;

/// Plans and runs once, on views as for `faltung_exact_plan_run`.
faltung_status faltung_convolve_exact(faltung_view a, faltung_view b, faltung_view out,
                                      const faltung_exact_options* options, const faltung_stream* stream);
faltung_status faltung_convolve_exact_new(faltung_view a, faltung_view b,
                                          const faltung_exact_options* options, const faltung_stream* stream,
                                          faltung_array** result);

/// An exact convolution that keeps `b` transformed, for first operands of one shape, type and kind of memory.
/// A plan serves one call at a time; different plans may run at once on different threads.
typedef struct faltung_exact_plan faltung_exact_plan;

/// `a` is a pattern: its elements are neither read nor written. `b` is copied.
faltung_status faltung_exact_plan_create(faltung_view a, faltung_view b, const faltung_exact_options* options,
                                         faltung_exact_plan** plan);
void faltung_exact_plan_destroy(faltung_exact_plan* plan);
const faltung_plan_info* faltung_exact_plan_info(faltung_exact_plan* plan);

/// Both views lie where the pattern did, may have any strides, and must not overlap. On device memory a run
/// with a modulus only queues the work. Others may wait, to learn how large the values are.
faltung_status faltung_exact_plan_run(faltung_exact_plan* plan, faltung_view a, faltung_view out,
                                      const faltung_stream* stream);
faltung_status faltung_exact_plan_run_new(faltung_exact_plan* plan, faltung_view a,
                                          const faltung_stream* stream, faltung_array** result);

/// Takes another `b` of the same shape and type.
faltung_status faltung_exact_plan_replace(faltung_exact_plan* plan, faltung_view b,
                                          const faltung_stream* stream);

#ifdef __cplusplus
}
#endif

#endif
