#include "ops/fft/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/axes.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

namespace faltung::fourier {
namespace {

std::vector<int> resolve_axes(const ConstView& input, const FftOptions& options) {
  const int rank = static_cast<int>(input.rank());
  if (rank == 0) reject("the input is a scalar; a transform needs at least one axis");
  if (options.axes.empty()) {
    if (options.shape.size() > input.rank()) {
      reject("shape {} has more axes than the input ({})", fmt::join(options.shape, ","),
             to_string(input.shape()));
    }
    std::vector<int> last(options.shape.empty() ? input.rank() : options.shape.size());
    std::iota(last.begin(), last.end(), rank - static_cast<int>(last.size()));
    return last;
  }
  if (!options.shape.empty() && options.shape.size() != options.axes.size()) {
    reject("shape {} was given with axes {}; expected one length for each axis",
           fmt::join(options.shape, ","), fmt::join(options.axes, ","));
  }
  return distinct_axes(options.axes, rank, "an input");
}

Shape resolve_shape(const ConstView& input, const std::vector<int>& axes, const FftOptions& options) {
  Shape shape = input.shape();
  if (std::int64_t& last = shape[axes.back()]; options.real && options.inverse && options.shape.empty()) {
    if (last == 1) {
      reject("a real inverse of 1 frequency has length 0 along axis {} by default; give the length in shape",
             axes.back());
    }
    last = std::max<std::int64_t>(2 * (last - 1), 0);
  }
  for (std::size_t index = 0; index < options.shape.size(); ++index) {
    if (options.shape[index] != -1) shape[axes[index]] = options.shape[index];
  }
  for (const int axis : axes) {
    if (shape[axis] < 1)
      reject("the transform has length {} along axis {}; it must be at least 1", shape[axis], axis);
    if (shape[axis] > longest_axis) {
      reject("the transform has length {} along axis {}, over the limit of 2^{}", shape[axis], axis,
             ceil_log2(longest_axis));
    }
  }
  return shape;
}

Kind kind_of(const FftOptions& options) {
  if (options.real) return options.inverse ? Kind::real_inverse : Kind::real_forward;
  return options.inverse ? Kind::inverse : Kind::forward;
}

double scale_of(const Problem& problem, Norm norm) {
  if (norm == Norm::ortho) return 1 / std::sqrt(point_count(problem));
  return problem.is_inverse() == (norm == Norm::backward) ? 1 / point_count(problem) : 1;
}

/// The same problem with its axes in `order`, and listed in a fixed way so that equal problems look alike.
Problem reordered(const Problem& given, const std::vector<int>& order) {
  Problem problem = given;
  for (std::size_t axis = 0; axis < order.size(); ++axis)
    problem.shape[axis] = std::max<std::int64_t>(given.shape[order[axis]], 1);
  for (int& axis : problem.axes) axis = static_cast<int>(std::ranges::find(order, axis) - order.begin());
  std::sort(problem.axes.begin(), problem.axes.end() - (problem.is_real() ? 1 : 0));
  return problem;
}

}  // namespace

Reduction reduce(const ConstView& input, const FftOptions& options) {
  Problem given;
  given.kind = kind_of(options);
  if (given.kind == Kind::real_forward && is_complex(input.type())) {
    reject("a real transform takes real samples, but the input is {}; use the complex transform",
           name_of(input.type()));
  }
  given.real_type = needs_float64(input.type()) ? ElementType::float64 : ElementType::float32;
  given.axes = resolve_axes(input, options);
  given.shape = resolve_shape(input, given.axes, options);
  given.scale = scale_of(given, options.norm);
  std::ignore = element_count(given.shape);

  Reduction reduction;
  reduction.input_shape = input.shape();
  reduction.input_type = input.type();
  reduction.output_shape = output_shape_of(given);
  reduction.output_type = output_type_of(given);
  reduction.order = axes_in_memory_order(input);
  reduction.problem = reordered(given, reduction.order);
  const Shape wanted = input_shape_of(given);
  for (const int axis : reduction.order)
    reduction.kept_shape.push_back(std::min(input.shape()[axis], wanted[axis]));
  return reduction;
}

Shape input_shape_of(const Problem& problem) {
  return problem.is_inverse() ? problem.spectrum_shape() : problem.shape;
}

Shape output_shape_of(const Problem& problem) {
  return problem.is_inverse() ? problem.shape : problem.spectrum_shape();
}

ElementType input_type_of(const Problem& problem) {
  return problem.kind == Kind::real_forward ? problem.real_type : complex_of(problem.real_type);
}

ElementType output_type_of(const Problem& problem) {
  return problem.kind == Kind::real_inverse ? problem.real_type : complex_of(problem.real_type);
}

std::vector<int> axes_in_turn(const Problem& problem) {
  std::vector<int> axes = problem.axes;
  if (problem.is_real()) axes.pop_back();
  std::erase_if(axes, [&](int axis) { return problem.shape[axis] == 1; });
  std::ranges::sort(axes, std::greater{});
  if (problem.is_real() || axes.empty()) axes.insert(axes.begin(), problem.axes.back());
  if (problem.kind == Kind::real_inverse) std::ranges::reverse(axes);
  return axes;
}

double point_count(const Problem& problem) {
  double count = 1;
  for (const int axis : problem.axes) count *= static_cast<double>(problem.shape[axis]);
  return count;
}

}  // namespace faltung::fourier
