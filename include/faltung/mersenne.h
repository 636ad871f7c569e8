#ifndef FALTUNG_MERSENNE_H
#define FALTUNG_MERSENNE_H

/// Tests of 2^p - 1, for a prime exponent p up to 2,000,000,000. A failed check rolls back to the last state
/// that passed. A fault that returns moves the test to a safer length, and then is `FALTUNG_ERROR_DEVICE`.

#include <stddef.h>
#include <stdint.h>

#include "faltung/error.h"
#include "faltung/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int faltung_mersenne_test;
enum { FALTUNG_MERSENNE_LUCAS_LEHMER, FALTUNG_MERSENNE_PRP, FALTUNG_MERSENNE_CERTIFICATION };

typedef int faltung_mersenne_stage;
enum { FALTUNG_MERSENNE_TESTING, FALTUNG_MERSENNE_PROVING, FALTUNG_MERSENNE_VERIFYING };

/// It lasts for one call of the callback, and may grow at its end.
typedef struct faltung_mersenne_progress {
  /// Both count the steps of this stage.
  int64_t iteration;
  int64_t total;
  /// The low 64 bits of the test's residue at `res64_iteration`. It is read every few seconds, unchecked.
  uint64_t res64;
  int64_t res64_iteration;
  double microseconds_per_iteration;
  double seconds_left;
  int64_t checks_passed;
  int64_t checks_failed;
  faltung_mersenne_stage stage;
  int reserved;
} faltung_mersenne_progress;

typedef struct faltung_mersenne_options {
  size_t size;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is `FALTUNG_DEVICE` if that is set, and else the
  /// device that finishes first.
  const char* device;
  /// "auto", "m31-m61", "m61", "float64-m31", "direct" or "gmp".
  const char* method;
  /// The transform's length in words, or 0 for the fastest.
  int64_t length;
  /// Without it the candidates are measured if the run is long enough to repay that.
  const faltung_effort* effort;
  /// Holds checkpoints and proofs, and is created if missing. It serves one test at a time. A test resumes
  /// from it, and a finished one is reported again at once. Without it, nothing is stored.
  const char* folder;
  /// By default 600.
  const double* checkpoint_seconds;
  /// The first residue is multiplied by 2^shift. It is below the exponent, and by default random. A resumed
  /// test keeps its own.
  const int64_t* shift;
  /// Stops at this iteration, counted from the test's start, and reports only `res64`.
  const int64_t* iterations;
  /// Called a few times a second. Returning 0 saves the state and ends the test with
  /// `FALTUNG_ERROR_CANCELLED`. Both callbacks run on the caller's thread.
  int (*on_progress)(const faltung_mersenne_progress* progress, void* context);
  /// One line on what was survived: a damaged file, a failed check, a safer length or a weaker proof.
  void (*on_notice)(const char* message, void* context);
  void* context;
} faltung_mersenne_options;

typedef struct faltung_mersenne_prp_options {
  size_t size;
  /// In decimal. With them the test is of what remains of 2^p - 1.
  const char* const* known_factors;
  int known_factors_count;
  /// From 1 to 12, or 0 for no new proof: one that a resumed test has begun goes on. It needs a folder with
  /// room for 2^power residues.
  int proof_power;
} faltung_mersenne_prp_options;

/// Only the library makes one, and it may grow at its end. Strings that do not apply are empty.
typedef struct faltung_mersenne_result {
  faltung_mersenne_test test;
  /// 0 after a run with the option `iterations`.
  int is_finished;
  int64_t exponent;
  int64_t iteration;
  uint64_t res64;
  /// Proved by Lucas-Lehmer, or probable by PRP. With known factors it speaks of the cofactor.
  int is_prime;
  /// PRP: 1 or, with known factors, 5; and 512 hex digits.
  int residue_type;
  const char* res2048;
  const char* const* known_factors;
  int known_factors_count;
  /// 0 without a proof.
  int proof_power;
  const char* proof_md5;
  const char* proof_file;
  /// Certification: 64 hex digits.
  const char* sha3_hash;
  int64_t shift;
  int64_t checks_passed;
  int64_t checks_failed;
  /// What did the last iterations.
  const char* device;
  const char* method;
  int64_t length;
  /// When they ended, in seconds since 1970.
  int64_t timestamp;
} faltung_mersenne_result;

/// Iteration n is n steps of x^2 - 2 from 4. The Jacobi check catches half of all errors.
faltung_status faltung_mersenne_lucas_lehmer(int64_t exponent, const faltung_mersenne_options* options,
                                             faltung_mersenne_result** result);

/// Iteration n is n squarings of 3. The Gerbicz check covers every one.
faltung_status faltung_mersenne_prp(int64_t exponent, const faltung_mersenne_prp_options* prp_options,
                                    const faltung_mersenne_options* options,
                                    faltung_mersenne_result** result);

/// Squares the residue in the file `start`, of ceil(p / 8) little-endian bytes, under the Gerbicz check.
faltung_status faltung_mersenne_certify(int64_t exponent, const char* start, int64_t squarings,
                                        const faltung_mersenne_options* options,
                                        faltung_mersenne_result** result);

void faltung_mersenne_result_destroy(faltung_mersenne_result* result);

/// Who did the work. What is null or empty is left out.
typedef struct faltung_mersenne_credit {
  size_t size;
  const char* user;
  const char* computer;
  const char* aid;
} faltung_mersenne_credit;

/// One JSON object without a line end: the GIMPS result, or for an unfinished test its exponent, iteration
/// and res64. It lasts as long as the result.
const char* faltung_mersenne_result_line(faltung_mersenne_result* result,
                                         const faltung_mersenne_credit* credit);

/// Only the library makes one, and it may grow at its end.
typedef struct faltung_mersenne_verdict {
  int is_valid;
  int proof_power;
  int64_t exponent;
  const char* const* known_factors;
  int known_factors_count;
  /// What a valid proof shows, as in a result.
  int is_prime;
  uint64_t res64;
} faltung_mersenne_verdict;

/// Checks a GIMPS proof of version 2, and stores nothing. An invalid proof is a verdict, and a malformed file
/// is `FALTUNG_ERROR_INVALID_ARGUMENT`.
faltung_status faltung_mersenne_verify_proof(const char* file, const faltung_mersenne_options* options,
                                             faltung_mersenne_verdict** verdict);

void faltung_mersenne_verdict_destroy(faltung_mersenne_verdict* verdict);

#ifdef __cplusplus
}
#endif

#endif
