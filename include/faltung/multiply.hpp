#pragma once

#include <cstdint>
#include <string>

#include "faltung/plan.hpp"

namespace faltung {

/// A sign and a magnitude as GMP keeps it: a line of uint64 limbs, the least significant first. The top ones
/// may be zero, and no limbs at all mean zero.
struct IntegerView {
  ConstView limbs;
  bool is_negative = false;
};

struct Integer {
  Array limbs;
  bool is_negative = false;  ///< Never for zero.
};

struct MultiplyOptions {
  /// "auto", "gmp", "direct", "ntt", "galois" or "nussbaumer". "gmp" runs on the CPU.
  std::string method = "auto";
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the limbs live; for limbs on the host it is
  /// `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  std::string device = "auto";
  Effort effort = Effort::estimate;
  /// Roughly how often a plan will run. Device "auto" weighs a GPU's start-up against it.
  std::int64_t expected_runs = 1000;
};

/// Products of magnitudes of two lengths, of up to 2^28 limbs each, in one kind of memory.
/// A plan serves one run at a time; different plans may run at once on different threads.
class MultiplyPlan : public Plan {
 public:
  /// Both are patterns: their limbs are neither read nor written.
  MultiplyPlan(const ConstView& a, const ConstView& b, const MultiplyOptions& options = {});

  /// As GMP's `mpn_mul`: `out` has as many limbs as `a` and `b` together, and overlaps neither. On device
  /// memory the call only queues the work; on host memory it returns when `out` is written.
  void run(const ConstView& a, const ConstView& b, const View& out, Stream stream = {});

  /// The same, into a new array beside `a`.
  [[nodiscard]] Array run(const ConstView& a, const ConstView& b, Stream stream = {});
};

/// Plans, runs once and waits. The product lies beside `a`, with as many limbs as `a` and `b` together.
[[nodiscard]] Integer multiply(const IntegerView& a, const IntegerView& b,
                               const MultiplyOptions& options = {}, Stream stream = {});

}  // namespace faltung
