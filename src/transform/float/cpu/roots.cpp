#include "transform/float/cpu/roots.hpp"

#include <numbers>

#include "core/arithmetic.hpp"

namespace faltung::floating {
namespace {

/// Quarter turns are taken out exactly, so the rounding of the angle stays that of a small one.
std::complex<double> root(std::int64_t power, std::int64_t order) {
  const std::int64_t quarters = (4 * power + order / 2) / order;
  const double rest = static_cast<double>(4 * power - quarters * order) / static_cast<double>(order);
  std::complex<double> value = std::polar(1.0, -std::numbers::pi / 2 * rest);
  for (std::int64_t turn = 0; turn < quarters; ++turn) value = {value.imag(), -value.real()};
  return value;
}

}  // namespace

Roots::Roots(std::int64_t order) : fine_bits_(ceil_log2(order) / 2) {
  const std::int64_t step = power_of_two(fine_bits_);
  for (std::int64_t power = 0; power < step; ++power) fine_.push_back(root(power, order));
  for (std::int64_t power = 0; power < order; power += step) coarse_.push_back(root(power, order));
}

}  // namespace faltung::floating
