#include "reference/error_bound.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace faltung::reference {
namespace {

constexpr double relative_error_limit = 3e-6;
/// Among fewer outputs, chance cancellation makes a relative error meaningless.
constexpr std::size_t outputs_for_relative_error = 32;

/// The most by which a cast to `type` can have moved a value that became `out`.
double cast_slack(double out, ElementType type) {
  if (type == ElementType::float64) return 0;
  if (type == ElementType::float32) return std::ldexp(0.5, std::max(std::ilogb(out), -126) - 23);
  if (type == ElementType::float16) return std::ldexp(0.5, std::max(std::ilogb(out), -14) - 10);
  return 0.5;
}

double error_before_cast(double out, double exact, ElementType type) {
  const double cast = nearest_value(exact, type);
  if (out == cast || (!std::isfinite(out) && !std::isfinite(cast))) return 0;
  if (!std::isfinite(out) || !std::isfinite(exact)) return INFINITY;
  return std::max(std::abs(out - exact) - cast_slack(out, type), 0.0);
}

std::string describe(const Tensor& out, const Tensor& exact, std::size_t position) {
  Shape index(out.shape.size());
  auto rest = static_cast<std::int64_t>(position);
  for (std::size_t axis = index.size(); axis-- > 0; rest /= out.shape[axis])
    index[axis] = rest % out.shape[axis];
  return fmt::format("output [{}] of {} is {}, expected {}", fmt::join(index, ", "),
                     fmt::join(out.shape, " x "), out.values[position], exact.values[position]);
}

}  // namespace

std::optional<std::string> violation(const ConstView& out, const Expectation& expected, Data data) {
  const Tensor& exact = expected.exact;
  if (out.shape() != exact.shape || out.type() != expected.type) {
    return fmt::format("the result is {} {}, expected {} {}", fmt::join(out.shape(), " x "),
                       name_of(out.type()), fmt::join(exact.shape, " x "), name_of(expected.type));
  }

  const Tensor result = tensor_of(out);
  double error_squares = 0;
  double exact_squares = 0;
  double worst_error = 0;
  std::size_t worst = 0;
  for (std::size_t i = 0; i < exact.values.size(); ++i) {
    const double error = error_before_cast(result.values[i], exact.values[i], expected.type);
    const bool is_local = expected.local_bounds[i] > 0;
    if (std::isinf(error) || (is_local && error > expected.local_bounds[i]))
      return describe(result, exact, i);
    if (is_local || !std::isfinite(exact.values[i])) continue;
    error_squares += error * error;
    exact_squares += exact.values[i] * exact.values[i];
    if (error > worst_error) {
      worst_error = error;
      worst = i;
    }
  }

  double limit = expected.bound;
  if (data == Data::random && exact.values.size() >= outputs_for_relative_error) {
    limit = std::min(limit, relative_error_limit * std::sqrt(exact_squares));
  }
  if (std::sqrt(error_squares) <= limit) return std::nullopt;
  return fmt::format("the L2 error {:.3g} exceeds {:.3g}; at worst, {}", std::sqrt(error_squares), limit,
                     describe(result, exact, worst));
}

}  // namespace faltung::reference
