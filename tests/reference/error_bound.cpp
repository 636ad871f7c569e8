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

/// The rule of accuracy that a finite output breaks, if any.
const char* broken_rule(double out, double error, const PixelBound& bound) {
  if (bound.signs == all_zero && out != 0) return "zero does not stay zero";
  if ((out < 0 && (bound.signs & some_negative) == 0) || (out > 0 && (bound.signs & some_positive) == 0))
    return "a sign does not hold";
  return error > bound.error ? "an error is too large for its window" : nullptr;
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
  long double error_squares = 0;
  long double exact_squares = 0;
  long double worst_error = 0;
  std::size_t worst = 0;
  std::size_t faults = 0;
  std::string first_fault;
  for (std::size_t i = 0; i < exact.values.size(); ++i) {
    const double whole_error = error_before_cast(result.values[i], exact.values[i], expected.type);
    if (std::isinf(whole_error)) return describe(result, exact, i);
    if (!std::isfinite(exact.values[i])) continue;
    const PixelBound& bound = expected.pixels[i];
    const double error = std::max(whole_error - bound.underflow, 0.0);
    if (const char* rule = broken_rule(result.values[i], error, bound); rule != nullptr && faults++ == 0)
      first_fault = fmt::format("{}: {}", rule, describe(result, exact, i));
    error_squares += static_cast<long double>(error) * error;
    exact_squares += static_cast<long double>(exact.values[i]) * exact.values[i];
    if (error > worst_error) {
      worst_error = error;
      worst = i;
    }
  }
  if (faults > 0) return fmt::format("{} outputs break a rule; first, {}", faults, first_fault);

  long double limit = expected.bound;
  if (data == Data::random && exact.values.size() >= outputs_for_relative_error) {
    limit = std::min(limit, relative_error_limit * std::sqrt(exact_squares));
  }
  if (std::sqrt(error_squares) <= limit) return std::nullopt;
  return fmt::format("the L2 error {:.3g} exceeds {:.3g}; at worst, {}", std::sqrt(error_squares), limit,
                     describe(result, exact, worst));
}

}  // namespace faltung::reference
