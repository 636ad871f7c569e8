#pragma once

#include <vector>

#include "plan/planner.hpp"
#include "transform/float/kind.hpp"

namespace faltung::fourier {

constexpr std::int64_t longest_axis = std::int64_t{1} << 29;

using floating::Kind;

/// A transform after types, padding and the order of axes have been dealt with.
struct Problem {
  Kind kind = Kind::forward;
  ElementType real_type = ElementType::float32;
  /// Of the samples, batch axes included, in the order that they usually have in memory. None is zero.
  Shape shape;
  /// At least one, each once. A real transform's spectrum keeps n / 2 + 1 frequencies along the last of them.
  std::vector<int> axes;
  double scale = 1;  ///< Multiplies the plain sums.

  [[nodiscard]] bool is_real() const { return kind == Kind::real_forward || kind == Kind::real_inverse; }
  [[nodiscard]] bool is_inverse() const { return kind == Kind::inverse || kind == Kind::real_inverse; }

  [[nodiscard]] Shape spectrum_shape() const {
    Shape extents = shape;
    if (is_real()) extents[axes.back()] = shape[axes.back()] / 2 + 1;
    return extents;
  }
};

/// A built solver. It owns its tables and scratch memory, and serves one run at a time.
class Executor {
 public:
  virtual ~Executor() = default;

  /// The views have the problem's shapes and types, any strides, and elements aligned to their size. They are
  /// disjoint, and then the input stays as it is, or for a complex transform the very same. A real inverse
  /// ignores the imaginary parts that a real signal's spectrum cannot have, as NumPy's does.
  virtual void run(const ConstView& input, const View& out, Stream stream) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

using Planner = PlannerOf<Problem, Executor>;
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

namespace cufft {
template <MethodName>
Solver solver();
}

}  // namespace faltung::fourier
