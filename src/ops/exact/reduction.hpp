#pragma once

#include <string>

#include "ops/exact/problem.hpp"

namespace faltung::exact {

/// Places the output for the operands' extents. False if the mode does not take them or they are too long.
[[nodiscard]] bool place_output(Problem& problem);

/// What a caller asked for, and the problem that serves it.
struct Reduction {
  Shape a_shape;
  Shape b_shape;
  Shape output_shape;
  ElementType a_type;
  ElementType b_type;
  ElementType output_type;
  bool has_empty_operand;  ///< The problem is then a stand-in of one term each, and all sums are zero.
  Problem problem;         ///< For any values of the types.
};

/// Both refuse bad arguments.
[[nodiscard]] Reduction reduce(const ConstView& a, const ConstView& b, const ExactOptions& options);
/// The problem's second operand is the shorter one.
[[nodiscard]] Reduction reduce_product(const ConstView& a, const ConstView& b);

[[nodiscard]] std::string_view name_of(ExactMode mode);

}  // namespace faltung::exact
