#ifndef FALTUNG_MULTIPLY_H
#define FALTUNG_MULTIPLY_H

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

/// A sign and a magnitude as GMP keeps it: a line of uint64 limbs, the least significant first. The top ones
/// may be zero, and no limbs at all mean zero.
typedef struct faltung_integer_view {
  faltung_view limbs;
  int64_t is_negative;
} faltung_integer_view;

typedef struct faltung_integer {
  faltung_array* limbs;  ///< The caller destroys it.
  int64_t is_negative;   ///< Never for zero.
} faltung_integer;

typedef struct faltung_multiply_options {
  size_t size;
  /// "auto", "gmp", "direct", "ntt", "galois" or "nussbaumer". "gmp" runs on the CPU.
  const char* method;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the limbs live; for limbs on the host it is
  /// `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  const char* device;
  /// Roughly how often a plan will run, by default 1000. Device "auto" weighs a GPU's start-up against it.
  int64_t expected_runs;
  faltung_effort effort;
  int reserved;  ///< Leave it 0.
} faltung_multiply_options;

/// Plans, runs once and waits. The product lies beside `a`, with as many limbs as `a` and `b` together.
faltung_status faltung_multiply(faltung_integer_view a, faltung_integer_view b,
                                const faltung_multiply_options* options, const faltung_stream* stream,
                                faltung_integer* product);

/// Products of magnitudes of two lengths, of up to 2^28 limbs each, in one kind of memory.
/// A plan serves one call at a time; different plans may run at once on different threads.
typedef struct faltung_multiply_plan faltung_multiply_plan;

/// Both are patterns: their limbs are neither read nor written.
faltung_status faltung_multiply_plan_create(faltung_view a, faltung_view b,
                                            const faltung_multiply_options* options,
                                            faltung_multiply_plan** plan);
void faltung_multiply_plan_destroy(faltung_multiply_plan* plan);
const faltung_plan_info* faltung_multiply_plan_info(faltung_multiply_plan* plan);

/// As GMP's `mpn_mul`: `out` has as many limbs as `a` and `b` together, and overlaps neither. On device
/// memory the call only queues the work; on host memory it returns when `out` is written.
faltung_status faltung_multiply_plan_run(faltung_multiply_plan* plan, faltung_view a, faltung_view b,
                                         faltung_view out, const faltung_stream* stream);
faltung_status faltung_multiply_plan_run_new(faltung_multiply_plan* plan, faltung_view a, faltung_view b,
                                             const faltung_stream* stream, faltung_array** result);

#ifdef __cplusplus
}
#endif

#endif
