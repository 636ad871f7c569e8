// With b bits a word on average, a weighted digit is at most 2^(b + f - 1), where f is spread evenly between
// 0 and 1. The mean of 4^f is 2.164, so a sum of N products is at most 0.541 N 4^b. For random digits, the
// standard deviation of a square's sums is at most 0.265 sqrt(N) 4^b.

#include "ops/mersenne/square/capacity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace faltung::mersenne {

double most_bits_per_word(Field field, Safety safety, std::int64_t length) {
  constexpr double worst_case = 0.541 * 1.01 * 1.01;  // Both digits may be unbalanced by 1%.
  constexpr double deviation = 0.265;
  // One sum in 10^17 lies further out.
  constexpr double deviations = 8.5;
  constexpr double widest_word = 40;  // That a GPU stores.
  constexpr double most_round_off = 0.4;
  const auto words = static_cast<double>(length);
  const double typical = deviations * deviation * std::sqrt(words);
  const auto bits_below = [&](double limit_bits, double factor) {
    return std::min((limit_bits - std::log2(factor)) / 2, widest_word);
  };
  if (field == Field::float64_m31) {
    // Round-off is a few units in the last place of a typical sum, and must stay below 0.4 M31.
    const double last_places = 1.8 * std::sqrt(std::log2(words));
    return safety == Safety::guaranteed
               ? 0
               : bits_below(std::numeric_limits<double>::digits + 31, typical * last_places / most_round_off);
  }
  // One bit of the modulus goes to the sign.
  return bits_below((field == Field::m61 ? 61 : 61 + 31) - 1,
                    safety == Safety::guaranteed ? worst_case * words : typical);
}

std::vector<std::int64_t> transform_lengths(std::int64_t least, std::int64_t most) {
  std::vector<std::int64_t> lengths;
  for (const std::int64_t odd : {1, 3, 7, 9}) {
    for (std::int64_t length = odd; length <= std::min(most, largest_length); length *= 2) {
      if (length >= least) lengths.push_back(length);
    }
  }
  std::ranges::sort(lengths);
  return lengths;
}

}  // namespace faltung::mersenne
