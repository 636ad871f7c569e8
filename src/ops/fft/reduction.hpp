#pragma once

#include "faltung/fft.hpp"
#include "ops/fft/solver.hpp"

namespace faltung::fourier {

/// A caller's transform as a problem for the solvers, and how the two relate.
struct Reduction {
  Shape input_shape;
  Shape output_shape;
  ElementType input_type = ElementType::complex64;
  ElementType output_type = ElementType::complex64;

  /// In an empty batch, the extents of zero are 1 here.
  Problem problem;
  /// The problem's axis i is the caller's axis `order[i]`.
  std::vector<int> order;
  /// The part of the input that is not cut off, along the problem's axes.
  Shape kept_shape;
};

/// Refuses options that make no sense for `input`, whose elements are not read.
[[nodiscard]] Reduction reduce(const ConstView& input, const FftOptions& options);

/// Of the views that a problem's executor takes.
[[nodiscard]] Shape input_shape_of(const Problem& problem);
[[nodiscard]] Shape output_shape_of(const Problem& problem);
[[nodiscard]] ElementType input_type_of(const Problem& problem);
[[nodiscard]] ElementType output_type_of(const Problem& problem);

/// A real transform meets its samples first or last, and the fastest of the other axes is next to them.
/// Complex axes of one point are left out, unless no other would copy the input.
[[nodiscard]] std::vector<int> axes_in_turn(const Problem& problem);

/// The product of the lengths that are transformed.
[[nodiscard]] double point_count(const Problem& problem);

}  // namespace faltung::fourier
