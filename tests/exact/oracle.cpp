#include "oracle.hpp"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "core/element_traits.hpp"
#include "core/layout.hpp"

namespace faltung::test {
namespace {

constexpr std::int64_t slot = 3;
using Point = std::array<std::int64_t, 3>;

Point padded(const Shape& shape) {
  Point extents{1, 1, 1};
  std::ranges::copy(shape, extents.end() - shape.size());
  return extents;
}

Point point_at(std::int64_t index, const Point& extents) {
  return {index / extents[2] / extents[1], index / extents[2] % extents[1], index % extents[2]};
}

std::int64_t index_of(const Point& point, const Point& extents) {
  return (point[0] * extents[1] + point[1]) * extents[2] + point[2];
}

/// The terms of one sign, at the pitches of the full convolution. Empty if there are none.
Words packed(const Terms& terms, int sign, const Point& full) {
  const Point extents = padded(terms.shape);
  Words limbs;
  for (std::int64_t index = 0; index < std::ssize(terms.values); ++index) {
    if (sign * terms.values[index] <= 0) continue;
    limbs.resize(slot * index_of(point_at(index, extents), full) + 1);
    limbs.back() = static_cast<std::uint64_t>(sign * terms.values[index]);
  }
  return limbs;
}

/// Where the full convolution's `place` goes along one axis, and whether it changes sign.
std::pair<std::int64_t, bool> destination(ExactMode mode, std::int64_t place, std::int64_t n,
                                          std::int64_t k) {
  if (mode == ExactMode::full) return {place, false};
  if (mode == ExactMode::same) return {place - k / 2, false};
  if (mode == ExactMode::valid) return {place - std::min(n, k) + 1, false};
  return {place % n, mode == ExactMode::negacyclic && place >= n};
}

Shape output_shape(const Shape& a, const Shape& b, ExactMode mode) {
  Shape shape = a;
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    if (mode == ExactMode::full) shape[axis] = a[axis] + b[axis] - 1;
    if (mode == ExactMode::valid) shape[axis] = std::abs(a[axis] - b[axis]) + 1;
  }
  return shape;
}

/// Rounds nothing: `sum` is in two's complement.
void append_sum(const std::uint64_t* sum, std::optional<std::uint64_t> modulus, Sums& sums) {
  const bool is_negative = sum[2] >> 63 != 0;
  if (!modulus) {
    const std::uint64_t extension = 0 - (sum[0] >> 63);
    sums.fit = sums.fit && sum[1] == extension && sum[2] == extension;
    return sums.words.push_back(sum[0]);
  }
  std::array<std::uint64_t, slot> magnitude{sum[0], sum[1], sum[2]};
  if (is_negative) mpn_neg(magnitude.data(), sum, slot);
  const std::uint64_t rest = mpn_mod_1(magnitude.data(), slot, *modulus);
  sums.words.push_back(is_negative && rest != 0 ? *modulus - rest : rest);
}

}  // namespace

Array Terms::array() const {
  Array result(type, shape);
  for (std::size_t index = 0; index < values.size(); ++index)
    std::memcpy(result.data() + index * size_of(type), &values[index], size_of(type));
  return result;
}

Terms make_terms(ElementType type, const Shape& shape, Pattern pattern, std::uint64_t largest,
                 unsigned seed) {
  const bool is_signed = is_signed_integer(type);
  const Int128 end =
      Int128{1} << (type == ElementType::boolean ? 1 : 8 * size_of(type) - (is_signed ? 1 : 0));
  const Int128 high = std::min<Int128>(end - 1, largest);
  const Int128 low = is_signed ? -std::min<Int128>(end, largest) : 0;
  Terms terms{type, shape, {}};
  for (const std::uint64_t word : random_words(element_count(shape), seed)) {
    const bool is_high =
        pattern == Pattern::highest || (pattern == Pattern::alternating && terms.values.size() % 2 == 0);
    terms.values.push_back(pattern == Pattern::random ? low + word % (high - low + 1) : is_high ? high : low);
  }
  return terms;
}

Words random_words(std::int64_t count, unsigned seed) {
  Words words(count);
  std::ranges::generate(words, std::mt19937_64(1000 * count + seed));
  return words;
}

Words words_of(const ConstView& view) {
  Words words(view.size());
  copy(view, View(words.data(), view.type(), view.shape()));
  return words;
}

Words gmp_product(const Words& a, const Words& b) {
  if (a.size() < b.size()) return gmp_product(b, a);
  Words product(a.size() + b.size());
  if (!b.empty()) mpn_mul(product.data(), a.data(), std::ssize(a), b.data(), std::ssize(b));
  return product;
}

Sums expected_sums(const Terms& a, const Terms& b, const ExactOptions& options) {
  Sums sums{output_shape(a.shape, b.shape, options.mode), {}};
  const Point n = padded(a.shape);
  const Point k = padded(b.shape);
  const Point full = padded(output_shape(a.shape, b.shape, ExactMode::full));
  const Point output = padded(sums.shape);
  Words wide(slot * element_count(output));
  for (const auto& [a_sign, b_sign] : {std::pair(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
    Words product = gmp_product(packed(a, a_sign, full), packed(b, b_sign, full));
    product.resize(slot * element_count(full));
    for (std::int64_t index = 0; index < element_count(full); ++index) {
      Point point = point_at(index, full);
      bool is_negative = a_sign != b_sign;
      bool is_wanted = true;
      for (int axis = 0; axis < 3; ++axis) {
        const auto [place, turns] = destination(options.mode, point[axis], n[axis], k[axis]);
        point[axis] = place;
        is_negative = is_negative != turns;
        is_wanted = is_wanted && place >= 0 && place < output[axis];
      }
      if (!is_wanted) continue;
      std::uint64_t* const sum = &wide[slot * index_of(point, output)];
      (is_negative ? mpn_sub_n : mpn_add_n)(sum, sum, &product[slot * index], slot);
    }
  }
  for (std::size_t first = 0; first < wide.size(); first += slot)
    append_sum(&wide[first], options.modulus, sums);
  return sums;
}

}  // namespace faltung::test
