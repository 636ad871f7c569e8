#include "transform/field/winograd.hpp"

namespace faltung::field {

WinogradFactors winograd_factors(const Ring& field, std::int64_t points, bool is_inverse) {
  if (points == 1) return {};
  const std::uint64_t root = field.power(field.root_of_unity(points), is_inverse ? points - 1 : 1);
  const std::uint64_t half = field.inverse(2);
  const auto part = [&](std::int64_t power, bool is_sine) {
    const std::uint64_t ahead = field.power(root, power % points);
    const std::uint64_t behind = field.power(root, points - power % points);
    return field.mul(is_sine ? field.subtract(ahead, behind) : field.add(ahead, behind), half);
  };
  return winograd_factors_from(field, points, part);
}

}  // namespace faltung::field
