#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "faltung/exact.hpp"

namespace faltung::test {

__extension__ using Int128 = __int128;
using Words = std::vector<std::uint64_t>;

/// Integers of any element type, in C order.
struct Terms {
  ElementType type;
  Shape shape;
  std::vector<Int128> values;

  [[nodiscard]] Array array() const;
};

enum class Pattern { random, highest, lowest, alternating };

/// Of magnitudes up to `largest`, as far as the type reaches. Random ones differ with the shape and the seed.
[[nodiscard]] Terms make_terms(ElementType type, const Shape& shape, Pattern pattern = Pattern::random,
                               std::uint64_t largest = ~std::uint64_t{0}, unsigned seed = 0);

[[nodiscard]] Words random_words(std::int64_t count, unsigned seed = 0);

/// The elements of a view of int64 or uint64 on any device.
[[nodiscard]] Words words_of(const ConstView& view);

[[nodiscard]] inline ConstView view_of(const Words& words) { return {words.data(), {std::ssize(words)}}; }

[[nodiscard]] Words gmp_product(const Words& a, const Words& b);

struct Sums {
  Shape shape;
  Words words;
  bool fit = true;
};

/// By GMP's products of the operands as integers, with three limbs for each term.
[[nodiscard]] Sums expected_sums(const Terms& a, const Terms& b, const ExactOptions& options);

}  // namespace faltung::test
