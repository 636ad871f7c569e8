#pragma once

/// Squarings modulo 2^p - 1 by one method at one length, without a test's checks.

#include <optional>
#include <string>
#include <vector>

#include "ops/mersenne/square/engine.hpp"
#include "program/mersenne.hpp"

namespace faltung::bench {

struct Squaring {
  std::string method;
  mersenne::Problem problem;  ///< It allows one length.

  [[nodiscard]] std::int64_t length() const { return problem.least_length; }
  /// Of a transform.
  [[nodiscard]] std::optional<std::int64_t> largest_exponent() const;
};

[[nodiscard]] mersenne::Safety safety_for(const MersenneFlags& flags);

/// Each length that a method offers for the exponents, or each one that the range needs, filled.
[[nodiscard]] std::vector<Squaring> squarings_for(const Device& device, const MersenneFlags& flags);

struct SquaringFigures {
  double microseconds = 0;
  std::int64_t traffic_bytes = 0;
  std::int64_t memory_bytes = 0;
  std::string plan;
  bool is_right = false;
};

[[nodiscard]] SquaringFigures time_squaring(const Squaring& squaring, const Device& device,
                                            const MersenneFlags& flags);

}  // namespace faltung::bench
