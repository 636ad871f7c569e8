#include "ntt/winograd.hpp"

namespace faltung::ntt {

WinogradFactors winograd_factors(const Ring& field, std::int64_t points, std::uint64_t root) {
  const std::uint64_t half = field.inverse(2);
  const auto part = [&](std::int64_t power, bool is_sine) {
    const std::uint64_t ahead = field.power(root, power % points);
    const std::uint64_t behind = field.power(root, points - power % points);
    return field.mul(is_sine ? field.subtract(ahead, behind) : field.add(ahead, behind), half);
  };
  WinogradFactors factors{field.subtract(0, field.mul(3, half)), part(points / 3, true)};
  if (points < 7) return factors;
  const std::int64_t generator = points == 7 ? 2 : 4;
  for (const bool is_sine : {false, true}) {
    const std::array h{part(1, is_sine), part(generator, is_sine), part(generator * generator, is_sine)};
    const std::uint64_t mean = field.mul(field.add(field.add(h[0], h[1]), h[2]), field.inverse(3));
    std::uint64_t* const own = &factors.at(is_sine ? 6 : 2);
    own[0] = mean;
    own[1] = field.subtract(h[1], mean);
    own[2] = field.subtract(h[0], h[1]);
    own[3] = field.subtract(h[2], h[1]);
  }
  return factors;
}

}  // namespace faltung::ntt
