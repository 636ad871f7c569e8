#pragma once

#include <string>

#include "exact/problem.hpp"
#include "faltung/exact.hpp"

namespace faltung::exact {

/// A problem with the mode that placed its output, so that it can be posed again for other extents.
struct Task {
  Problem problem;
  ExactMode mode = ExactMode::full;
};

/// Places the output for the operands' extents. False if the mode does not take them or they are too long.
[[nodiscard]] bool place_output(Task& task);

/// What a caller asked for, and the task that serves it.
struct Reduction {
  Shape a_shape;
  Shape b_shape;
  Shape output_shape;
  ElementType a_type;
  ElementType b_type;
  ElementType output_type;
  bool has_empty_operand;  ///< The task is then a stand-in of one term each, and all sums are zero.
  Task task;               ///< For any values of the types.
};

/// Both refuse bad arguments.
[[nodiscard]] Reduction reduce(const ConstView& a, const ConstView& b, const ExactOptions& options);
/// The task's second operand is the shorter one.
[[nodiscard]] Reduction reduce_product(const ConstView& a, const ConstView& b);

[[nodiscard]] std::string_view name_of(ExactMode mode);

}  // namespace faltung::exact
