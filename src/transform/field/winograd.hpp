#pragma once

#include <array>
#include <cstdint>

#include "transform/field/modular.hpp"

namespace faltung::field {

constexpr std::array<std::int64_t, 4> winograd_lengths{1, 3, 7, 9};

/// The factors of Winograd's DFT of 3, 7 or 9 points with the root w, in 2, 8 or 10 products. With c(j) and
/// s(j) the half sum and half difference of w^j and w^-j:
///
/// - 0 and 1 serve three points: -3/2, and s(1) of the cube root.
/// - 2 to 5 serve the correlation of three sums x[j] + x[-j] with h = c(1), c(g), c(g^2), where g is 2 for
///   7 points and 4 for 9. They are the mean m of h, then h[1] - m, h[0] - h[1] and h[2] - h[1]. For 9 points
///   m is 0. For 7 it is less 1, since it is added to frequency 0, which holds the sums already.
/// - 6 to 9 do the same for the differences and s.
///
/// kernels/thread/odd_dft.cl shows their use.
using WinogradFactors = std::array<std::uint64_t, 10>;

/// Modulo a prime, with w its `root_of_unity` or the inverse of that. One point has no factors.
[[nodiscard]] WinogradFactors winograd_factors(const Ring& field, std::int64_t points,
                                               bool is_inverse = false);

/// The same in any field, where `part(j, is_sine)` is c(j) or s(j).
template <class Field, class Part>
[[nodiscard]] auto winograd_factors_from(const Field& field, std::int64_t points, const Part& part) {
  std::array<decltype(part(1, true)), 10> factors{field.subtract(0, field.mul(3, field.inverse(2))),
                                                  part(points / 3, true)};
  if (points < 7) return factors;
  const std::int64_t generator = points == 7 ? 2 : 4;
  for (const bool is_sine : {false, true}) {
    const std::array h{part(1, is_sine), part(generator, is_sine), part(generator * generator, is_sine)};
    const auto mean = field.mul(field.add(field.add(h[0], h[1]), h[2]), field.inverse(3));
    auto* const own = &factors.at(is_sine ? 6 : 2);
    own[0] = mean;
    own[1] = field.subtract(h[1], mean);
    own[2] = field.subtract(h[0], h[1]);
    own[3] = field.subtract(h[2], h[1]);
  }
  if (points == 7) factors[2] = field.subtract(factors[2], 1);
  return factors;
}

}  // namespace faltung::field
