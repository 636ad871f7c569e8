#pragma once

/// Products of random operands that lie on a device, timed with both operands transformed in every run.

#include <cstdint>
#include <string>

#include "faltung/array.hpp"
#include "faltung/exact.hpp"

namespace faltung::bench {

/// Two integers of `size` bits, or with a prime modulus below 2^30 two polynomials of `size` terms.
class ExactJob {
 public:
  ExactJob(std::int64_t size, std::uint64_t modulus);

  /// Whether a dense uint64 array on the host is the product, going by its value at one point modulo a prime.
  [[nodiscard]] bool has_product(const ConstView& product) const;

  std::int64_t size;
  std::uint64_t modulus;
  Array a;
  Array b;
};

struct ExactFigures {
  double ms = 0;
  bool is_right = false;
  std::int64_t scratch_bytes = 0;
  std::string plan;
};

/// For polynomials the mode may be one that wraps.
[[nodiscard]] ExactFigures time_exact(const ExactJob& job, ExactMode mode, const std::string& method,
                                      const std::string& device, Effort effort, double budget_ms);

/// Polynomials by a floating-point FFT. Terms are split into two signed halves of 15 bits, which ride as one
/// complex number, so a product takes two forward and two inverse transforms in float64. Only these are
/// timed. Rounding then gives the exact sums for random terms, though no bound promises it for all.
[[nodiscard]] ExactFigures time_float64_fft(const ExactJob& job, const std::string& device, Effort effort,
                                            double budget_ms);

}  // namespace faltung::bench
