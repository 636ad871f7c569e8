#pragma once

#include <cstddef>
#include <vector>

#include "ops/exact/problem.hpp"
#include "plan/planner.hpp"

namespace faltung::exact {

/// A built solver. It owns its tables and scratch memory, and serves one run at a time. Arrays are dense,
/// aligned to their elements, on its device, and apart from the output.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Keeps what `run` needs of the second operand, which may change afterwards.
  virtual void hold(const Address& b, Stream stream) = 0;

  /// False if a sum does not fit int64; the output is then undefined. Waits only if the bound allows that.
  [[nodiscard]] virtual bool run(const Address& a, const Address& out, Stream stream) = 0;

  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

/// For an executor on the CPU.
[[nodiscard]] inline std::byte* bytes_at(const Address& address) {
  return static_cast<std::byte*>(address.base) + address.offset;
}

/// Estimates are for one `hold` and one `run`.
using Planner = PlannerOf<Problem, Executor>;
using Solver = Planner::Solver;

extern const Planner planner;
extern const Planner product_planner;  ///< It has the method gmp too.

namespace cpu {
template <MethodName>
Solver solver();
}

namespace gpu {
template <MethodName>
Solver solver();
}

}  // namespace faltung::exact
