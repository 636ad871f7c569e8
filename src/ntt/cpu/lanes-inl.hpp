// Vectors of residues. Highway includes this file once for each instruction set.

#if defined(FALTUNG_NTT_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_NTT_CPU_LANES_INL
#undef FALTUNG_NTT_CPU_LANES_INL
#else
#define FALTUNG_NTT_CPU_LANES_INL
#endif

#include "runtime/cpu/targets.hpp"

// After the choice of targets.
#include <hwy/highway.h>

#include <cstdint>

#include "ntt/cpu/factor.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::ntt::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// No vector is longer than the shortest leaf.
using WordTag = hn::CappedTag<std::uint32_t, 8>;
using LongTag = hn::CappedTag<std::uint64_t, 4>;
using Words = hn::Vec<WordTag>;
using Longs = hn::Vec<LongTag>;

/// `odd_words` moves the odd lanes to where `MulEven` reads. The other two take a half of each product, of
/// the even lanes and of the odd ones, back to its lane.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Words odd_words(Words words) { return words; }
HWY_INLINE Words low_halves(Longs even, Longs /*odd*/) { return hn::TruncateTo(WordTag(), even); }
HWY_INLINE Words high_halves(Longs even, Longs odd) { return low_halves(hn::ShiftRight<32>(even), odd); }
#else
HWY_INLINE Words odd_words(Words words) { return hn::DupOdd(words); }
HWY_INLINE Words low_halves(Longs even, Longs odd) {
  return hn::OddEven(hn::DupEven(hn::BitCast(WordTag(), odd)), hn::BitCast(WordTag(), even));
}
HWY_INLINE Words high_halves(Longs even, Longs odd) {
  return hn::OddEven(hn::BitCast(WordTag(), odd), hn::DupOdd(hn::BitCast(WordTag(), even)));
}
#endif

/// Takes values from below twice the limit to below it.
HWY_INLINE Words reduced(Words x, Words limit) { return hn::Min(x, hn::Sub(x, limit)); }

/// Residues from 0 up to a modulus below 2^31.
struct WordLanes {
  using Element = std::uint32_t;
  using Tag = WordTag;
  using Vector = Words;
  using Constant = Factor;
  struct Factors {
    Words value, quotient;
  };

  Words modulus;

  HWY_INLINE explicit WordLanes(std::uint64_t value) : modulus(hn::Set(Tag(), static_cast<Element>(value))) {}

  static HWY_INLINE Factors broadcast(const Factor& factor) {
    return {hn::Set(Tag(), factor.value), hn::Set(Tag(), factor.quotient)};
  }
  /// Of values below twice the modulus.
  [[nodiscard]] HWY_INLINE Words settled(Words x) const { return reduced(x, modulus); }
  [[nodiscard]] HWY_INLINE Words plus(Words a, Words b) const { return settled(hn::Add(a, b)); }
  [[nodiscard]] HWY_INLINE Words minus(Words a, Words b) const {
    const Words difference = hn::Sub(a, b);
    return hn::Min(difference, hn::Add(difference, modulus));
  }
  /// Shoup's product of any words, below twice the modulus.
  [[nodiscard]] HWY_INLINE Words lazy_times(Words x, const Factors& factor) const {
    const Words estimate =
        high_halves(hn::MulEven(x, factor.quotient), hn::MulEven(odd_words(x), factor.quotient));
    return hn::Sub(hn::Mul(x, factor.value), hn::Mul(estimate, modulus));
  }
  [[nodiscard]] HWY_INLINE Words times(Words x, const Factors& factor) const {
    return settled(lazy_times(x, factor));
  }
  [[nodiscard]] HWY_INLINE Words times(Words x, const Factor& factor) const {
    return times(x, broadcast(factor));
  }

  /// a b + c d, for 2^31 - 1 only, where 2^31 is 1.
  [[nodiscard]] HWY_INLINE Words dot(Words a, Words b, Words c, Words d) const {
    const Longs even = hn::Add(hn::MulEven(a, b), hn::MulEven(c, d));
    const Longs odd =
        hn::Add(hn::MulEven(odd_words(a), odd_words(b)), hn::MulEven(odd_words(c), odd_words(d)));
    return plus(settled(high_halves(hn::Add(even, even), hn::Add(odd, odd))),
                hn::And(low_halves(even, odd), modulus));
  }
};

/// Residues modulo 2^61 - 1, below 2^61 + 8.
struct LongLanes {
  using Element = std::uint64_t;
  using Tag = LongTag;
  using Vector = Longs;
  using Constant = std::uint64_t;

  Longs modulus;

  HWY_INLINE explicit LongLanes(std::uint64_t value) : modulus(hn::Set(Tag(), value)) {}

  /// Of any values.
  [[nodiscard]] HWY_INLINE Longs settled(Longs x) const {
    return hn::Add(hn::And(x, modulus), hn::ShiftRight<61>(x));
  }
  [[nodiscard]] HWY_INLINE Longs plus(Longs a, Longs b) const { return settled(hn::Add(a, b)); }
  [[nodiscard]] HWY_INLINE Longs minus(Longs a, Longs b) const {
    return plus(a, hn::Sub(hn::Add(modulus, modulus), b));
  }
  [[nodiscard]] HWY_INLINE Longs times(Longs x, std::uint64_t factor) const {
    return joined(product(x, hn::Set(Tag(), factor)));
  }
  /// a b + c d.
  [[nodiscard]] HWY_INLINE Longs dot(Longs a, Longs b, Longs c, Longs d) const {
    const Product first = product(a, b);
    const Product second = product(c, d);
    return joined({hn::Add(first.low, second.low), hn::Add(first.middle, second.middle),
                   hn::Add(first.high, second.high)});
  }

 private:
  /// Weighted by 1, 2^31 and 2^62, which is 2.
  struct Product {
    Longs low, middle, high;
  };

  static HWY_INLINE Product product(Longs a, Longs b) {
    const Longs mask = hn::Set(Tag(), mersenne_31);
    const Words a_low = hn::BitCast(WordTag(), hn::And(a, mask));
    const Words b_low = hn::BitCast(WordTag(), hn::And(b, mask));
    const Words a_high = hn::BitCast(WordTag(), hn::ShiftRight<31>(a));
    const Words b_high = hn::BitCast(WordTag(), hn::ShiftRight<31>(b));
    return {hn::MulEven(a_low, b_low), hn::Add(hn::MulEven(a_low, b_high), hn::MulEven(a_high, b_low)),
            hn::MulEven(a_high, b_high)};
  }

  [[nodiscard]] HWY_INLINE Longs joined(const Product& x) const {
    const Longs rotated =
        hn::Add(hn::ShiftRight<30>(x.middle), hn::And(hn::ShiftLeft<31>(x.middle), modulus));
    return settled(hn::Add(hn::Add(x.low, rotated), hn::Add(x.high, x.high)));
  }
};

}  // namespace faltung::ntt::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
