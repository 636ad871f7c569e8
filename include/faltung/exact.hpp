#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "faltung/plan.hpp"

namespace faltung {

/// Along an axis of N and K terms: all N + K - 1 sums, the N from K / 2, the N - K + 1 that take all K terms,
/// or for N = K the sums modulo x^N - 1 or x^N + 1. For `valid` the second operand may be the larger one.
enum class ExactMode { full, same, valid, cyclic, negacyclic };

/// out[i] = sum a[i - j] b[j], for integers or bool of the same one to three axes. Nothing is rounded, and a
/// sum that does not fit is `ErrorKind::overflow`, which leaves the output as it was. The full convolution
/// may have up to 2^30 terms.
struct ExactOptions {
  ExactMode mode = ExactMode::full;
  /// At least 2. With it the result is uint64 from 0 up to the modulus, and else int64.
  std::optional<std::uint64_t> modulus = {};
  /// "auto", "direct", "ntt", "galois" or "nussbaumer".
  std::string method = "auto";
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where `a` lives; for `a` on the host it is
  /// `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  std::string device = "auto";
  Effort effort = Effort::estimate;
  /// Roughly how often a plan will run. Device "auto" weighs a GPU's start-up against it.
  std::int64_t expected_runs = 1000;
};

/// An exact convolution that keeps `b` transformed, for first operands of one shape, type and kind of memory.
/// A plan serves one run at a time; different plans may run at once on different threads.
class ExactPlan : public Plan {
 public:
  /// `a` is a pattern: its elements are neither read nor written. `b` is copied. Where the work depends on
  /// how large the values of `a` are, the first run finishes the planning, and one with larger values repeats
  /// it.
  ExactPlan(const ConstView& a, const ConstView& b, const ExactOptions& options = {});

  /// Both views lie where the pattern did, may have any strides, and must not overlap. On device memory a run
  /// with a modulus only queues the work. Others may wait, to learn how large the values are.
  void run(const ConstView& a, const View& out, Stream stream = {});

  /// The same, into a new array beside `a`.
  [[nodiscard]] Array run(const ConstView& a, Stream stream = {});

  /// Takes another `b` of the same shape and type, without planning again.
  void replace(const ConstView& b, Stream stream = {});
};

/// Plans and runs once, into a new array beside `a`.
[[nodiscard]] Array convolve_exact(const ConstView& a, const ConstView& b, const ExactOptions& options = {},
                                   Stream stream = {});

/// The same into `out`.
void convolve_exact(const ConstView& a, const ConstView& b, const View& out, const ExactOptions& options = {},
                    Stream stream = {});

}  // namespace faltung
