#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ops/mersenne/square/capacity.hpp"
#include "plan/planner.hpp"

namespace faltung::mersenne {

/// Registers are numbered from 0. Each takes memory from when it is first written.
using Register = std::size_t;

/// Arithmetic modulo 2^p - 1 on residues that stay on one device. On a GPU, all calls but `get`, `set`,
/// `synchronize` and `take_alarm` only queue work. It serves one thread at a time.
class Engine {
 public:
  virtual ~Engine() = default;

  /// The value is below 2^p and not negative.
  virtual void set(Register target, const mpz_class& value) = 0;
  /// Below 2^p - 1 and not negative.
  [[nodiscard]] virtual mpz_class get(Register source) = 0;
  virtual void copy(Register target, Register source) = 0;

  virtual void square(Register target, std::int64_t times) = 0;
  /// Steps of x^2 - 2 on a residue that carries a factor 2^shift, with the shift below p. Each step doubles
  /// the shift modulo p, and then subtracts 2^(shift + 1).
  virtual void square_minus_two(Register target, std::int64_t times, std::int64_t shift) = 0;
  /// The registers may be the same.
  virtual void multiply(Register target, Register factor) = 0;

  virtual void synchronize() = 0;
  /// Whether round-off came near to changing a result since the last call.
  [[nodiscard]] virtual bool take_alarm() { return false; }

  /// What one squaring reads and writes outside a group's or a core's own memory.
  [[nodiscard]] virtual std::int64_t traffic_bytes() const = 0;
  /// With the registers that were written so far.
  [[nodiscard]] virtual std::int64_t memory_bytes() const = 0;
};

struct Problem {
  std::int64_t exponent = 0;  ///< From 2 to `largest_exponent`. It need not be prime.
  Safety safety = Safety::guaranteed;
  /// The range of lengths to offer. Within it, a solver lists the few shortest that hold the exponent.
  std::int64_t least_length = 0;
  std::int64_t most_length = largest_length;
};

/// A solver that cannot serve has no recipes. Each recipe has a parameter "length", the number of words, and
/// estimates one squaring.
using Planner = PlannerOf<Problem, Engine>;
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

}  // namespace faltung::mersenne
