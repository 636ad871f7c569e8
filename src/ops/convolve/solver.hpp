#pragma once

#include "ops/convolve/tap_stack.hpp"
#include "plan/planner.hpp"

namespace faltung::convolution {

/// A built solver. It owns its scratch memory, and serves one run at a time.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Queues all that must be derived from the taps, for the runs that follow. A GPU neither allocates nor
  /// waits after the first time.
  virtual void set_taps(const TapStack& taps, Stream stream) = 0;

  /// Reads only the input's elements and writes only the output's. The two do not overlap.
  virtual void run(const Operands& operands, Stream stream) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

using Planner = PlannerOf<Problem, Executor>;
using Solver = Planner::Solver;

extern const Planner planner;

/// An executor that is ready to run with these taps, on any stream.
[[nodiscard]] std::unique_ptr<Executor> build_with(Taps taps, const Candidate& candidate,
                                                   const Problem& problem, const Device& device);

namespace cpu {
template <MethodName>
Solver solver();
}

namespace gpu {
template <MethodName>
Solver solver();
}

}  // namespace faltung::convolution
