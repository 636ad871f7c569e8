// Products of polynomials that are short enough for registers. A term is a vector, with a lane for each
// product.

#if defined(FALTUNG_NUSSBAUMER_SHORT_PRODUCTS) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_NUSSBAUMER_SHORT_PRODUCTS
#undef FALTUNG_NUSSBAUMER_SHORT_PRODUCTS
#else
#define FALTUNG_NUSSBAUMER_SHORT_PRODUCTS
#endif

#include "transform/field/nussbaumer/cpu_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::nussbaumer::HWY_NAMESPACE {

constexpr std::int64_t run = 8;  ///< The products that are summed before a reduction.

/// One more term spreads the polynomials over the cache's sets.
constexpr std::int64_t pitch_of(std::int64_t ring) { return (ring + 1) * lanes; }

/// sums[i] is the sum of left[j] right[i - j], for i and j below `run`. Alone, it fits the registers.
HWY_NOINLINE inline void sum_run(const Factor* left, const Factor* right, Wide* sums) {
  std::array<Factor, run> factors;
  FALTUNG_UNROLL for (std::int64_t j = 0; j < run; ++j) factors[j] = left[j];
  FALTUNG_UNROLL for (std::int64_t i = 0; i < run; ++i) {
    Wide total = hn::MulEven(factors[0], right[i]);
    FALTUNG_UNROLL for (std::int64_t j = 1; j < run; ++j) {
      total = hn::Add(total, hn::MulEven(factors[j], right[i - j]));
    }
    sums[i] = total;
  }
}

/// a b / 2^32.
template <std::int64_t ring>
HWY_NOINLINE void schoolbook(std::uint32_t* a, const std::uint32_t* b, OddModulus odd) {
  const Vector modulus = hn::Set(Words(), odd.value);
  const Vector inverse = hn::Set(Words(), odd.inverse);
  std::array<std::array<Factor, ring>, 2> left;
  std::array<std::array<Factor, 2 * ring>, 2> right;  // From term -ring on.
  FALTUNG_UNROLL for (std::int64_t i = 0; i < ring; ++i) {
    left[0][i] = centred(load(a + i * lanes), modulus);
    left[1][i] = odd_lanes(left[0][i]);
    right[0][ring + i] = centred(load(b + i * lanes), modulus);
    right[1][ring + i] = odd_lanes(right[0][ring + i]);
    right[0][i] = hn::Neg(right[0][ring + i]);
    right[1][i] = hn::Neg(right[1][ring + i]);
  }
  for (std::int64_t first = 0; first < ring; first += run) {
    std::array<std::array<Wide, ring>, 2> sums;
    for (std::int64_t term = 0; term < ring; term += run) {
      for (int parity = 0; parity < 2; ++parity)
        sum_run(&left[parity][first], &right[parity][ring + term - first], &sums[parity][term]);
    }
    FALTUNG_UNROLL for (std::int64_t i = 0; i < ring; ++i) {
      const Vector part = reduced({sums[0][i], sums[1][i]}, modulus, inverse);
      store(first == 0 ? part : sum(part, load(a + i * lanes), modulus), a + i * lanes);
    }
  }
}

/// The butterflies of polynomials of `run` terms, which are rotated in registers.
template <std::int64_t root, bool is_inverse>
HWY_NOINLINE void short_butterflies(std::uint32_t* u, std::int64_t gap, OddModulus odd) {
  const Vector modulus = hn::Set(Words(), odd.value);
  for (const std::uint32_t* const middle = u + gap; u != middle; u += pitch_of(run)) {
    std::uint32_t* const v = u + gap;
    std::array<Vector, run> old;
    FALTUNG_UNROLL for (std::int64_t i = 0; i < run; ++i) old[i] = load(v + i * lanes);
    FALTUNG_UNROLL for (std::int64_t i = 0; i < run; ++i) {
      const std::int64_t rotated = (i + run - root) % run;
      const bool wraps = i < root;
      const Vector own = load(u + i * lanes);
      const Vector other = old[is_inverse ? i : rotated];
      const bool is_swapped = wraps && !is_inverse;
      store(sum(own, other, modulus), (is_swapped ? v : u) + i * lanes);
      store(wraps && is_inverse ? difference(other, own, modulus) : difference(own, other, modulus),
            (is_swapped ? u : v) + (is_inverse ? rotated : i) * lanes);
    }
  }
}

/// Transforms two blocks of polynomials of `run` terms, multiplies them, and transforms `a` back.
template <std::int64_t count, std::int64_t root>
HWY_INLINE void convolve_short(std::uint32_t* a, std::uint32_t* b, OddModulus modulus) {
  if constexpr (count == 1) {
    schoolbook<run>(a, b, modulus);
  } else {
    constexpr std::int64_t gap = count / 2 * pitch_of(run);
    short_butterflies<root, false>(a, gap, modulus);
    short_butterflies<root, false>(b, gap, modulus);
    convolve_short<count / 2, root / 2>(a, b, modulus);
    convolve_short<count / 2, (root + run) / 2>(a + gap, b + gap, modulus);
    short_butterflies<root, true>(a, gap, modulus);
  }
}

/// The same below the first level.
template <std::int64_t count>
void convolve_short_halves(std::uint32_t* a, std::uint32_t* b, OddModulus modulus) {
  constexpr std::int64_t gap = count / 2 * pitch_of(run);
  convolve_short<count / 2, 0>(a, b, modulus);
  convolve_short<count / 2, run / 2>(a + gap, b + gap, modulus);
}

}  // namespace faltung::field::nussbaumer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
