#include "transform/field/modular.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace faltung::field {

std::uint64_t Ring::inverse(std::uint64_t value) const {
  // Euclid's algorithm, in which each remainder is its factor times the value.
  std::uint64_t remainder = value % modulus;
  std::uint64_t factor = 1;
  for (std::uint64_t earlier = modulus, earlier_factor = 0; remainder > 1;) {
    earlier_factor = subtract(earlier_factor, mul(earlier / remainder, factor));
    earlier %= remainder;
    std::swap(earlier_factor, factor);
    std::swap(earlier, remainder);
  }
  return factor;
}

std::uint64_t Ring::root_of_unity(std::uint64_t order) const {
  for (std::uint64_t base = 2;; ++base) {
    const std::uint64_t root = power(base, (modulus - 1) / order);
    const auto has_lower_order = [&](std::uint64_t prime) {
      return order % prime == 0 && power(root, order / prime) == 1;
    };
    if (std::ranges::none_of(std::array<std::uint64_t, 4>{2, 3, 5, 7}, has_lower_order)) return root;
  }
}

bool is_prime(std::uint64_t value) {
  if (value < 3 || value % 2 == 0) return value == 2;
  const Ring ring{value};
  const int twos = std::countr_zero(value - 1);
  // Miller and Rabin's test, with the bases that are known to decide it below 2^32.
  return std::ranges::all_of(std::array<std::uint64_t, 3>{2, 7, 61}, [&](std::uint64_t base) {
    std::uint64_t square = ring.power(base, (value - 1) >> twos);
    if (base == value || square == 1) return true;
    for (int step = 1; step < twos && square != value - 1; ++step) square = ring.mul(square, square);
    return square == value - 1;
  });
}

}  // namespace faltung::field
