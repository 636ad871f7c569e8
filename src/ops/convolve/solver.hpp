#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "ops/convolve/problem.hpp"
#include "plan/planner.hpp"

namespace faltung::convolution {

/// A problem's taps in C order: finite, and finite in its sum type.
using Taps = std::span<const double>;

[[nodiscard]] inline double sum_of(Taps taps) {
  return static_cast<double>(std::accumulate(taps.begin(), taps.end(), 0.0L));
}

/// A built solver. It owns its taps and scratch memory, and serves one run at a time.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Reads only the input's elements and writes only the output's. The two do not overlap.
  virtual void run(const Operands& operands, Stream stream) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

using Planner = PlannerOf<Problem, Executor, Taps>;
using Solver = Planner::Solver;

extern const Planner planner;

namespace cpu {
template <MethodName>
Solver solver();
}

namespace gpu {
template <MethodName>
Solver solver();
}

}  // namespace faltung::convolution
