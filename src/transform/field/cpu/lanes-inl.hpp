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

#include "transform/field/cpu/factor.hpp"
#include "transform/field/cpu/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// These vectors are no longer than the shortest leaf.
using WordTag = hn::CappedTag<std::uint32_t, 8>;
using LongTag = hn::CappedTag<std::uint64_t, 4>;
using Words = hn::Vec<WordTag>;
using Longs = hn::Vec<LongTag>;

/// For the steps that treat neighbouring leaves alike.
using WideTag = hn::CappedTag<std::uint32_t, 16>;

/// Residues from 0 up to a modulus below 2^31.
template <class LaneTag>
struct ResidueLanes {
  using Element = std::uint32_t;
  using Tag = LaneTag;
  using Vector = hn::Vec<Tag>;
  using Products = decltype(hn::MulEven(Vector(), Vector()));
  using Constant = Factor;
  struct Factors {
    Vector value, quotient;
  };

  Vector modulus;

  HWY_INLINE explicit ResidueLanes(std::uint64_t value)
      : modulus(hn::Set(Tag(), static_cast<Element>(value))) {}

  /// `odd_words` moves the odd lanes to where `MulEven` reads. The other two take a half of each product, of
  /// the even lanes and of the odd ones, back to its lane.
#if HWY_TARGET == HWY_SCALAR
  static HWY_INLINE Vector odd_words(Vector words) { return words; }
  static HWY_INLINE Vector low_halves(Products even, Products /*odd*/) { return hn::TruncateTo(Tag(), even); }
  static HWY_INLINE Vector high_halves(Products even, Products odd) {
    return low_halves(hn::ShiftRight<32>(even), odd);
  }
#else
  static HWY_INLINE Vector odd_words(Vector words) { return hn::DupOdd(words); }
  static HWY_INLINE Vector low_halves(Products even, Products odd) {
    return hn::OddEven(hn::DupEven(hn::BitCast(Tag(), odd)), hn::BitCast(Tag(), even));
  }
  static HWY_INLINE Vector high_halves(Products even, Products odd) {
    return hn::OddEven(hn::BitCast(Tag(), odd), hn::DupOdd(hn::BitCast(Tag(), even)));
  }
#endif

  /// Takes values from below twice the limit to below it.
  static HWY_INLINE Vector reduced(Vector x, Vector limit) { return hn::Min(x, hn::Sub(x, limit)); }

  static HWY_INLINE Factors broadcast(const Factor& factor) {
    return {hn::Set(Tag(), factor.value), hn::Set(Tag(), factor.quotient)};
  }
  /// Of values below twice the modulus.
  [[nodiscard]] HWY_INLINE Vector settled(Vector x) const { return reduced(x, modulus); }
  [[nodiscard]] HWY_INLINE Vector plus(Vector a, Vector b) const { return settled(hn::Add(a, b)); }
  [[nodiscard]] HWY_INLINE Vector minus(Vector a, Vector b) const {
    const Vector difference = hn::Sub(a, b);
    return hn::Min(difference, hn::Add(difference, modulus));
  }
  /// Shoup's product of any words, below twice the modulus.
  [[nodiscard]] HWY_INLINE Vector lazy_times(Vector x, const Factors& factor) const {
    const Vector estimate =
        high_halves(hn::MulEven(x, factor.quotient), hn::MulEven(odd_words(x), factor.quotient));
    return hn::Sub(hn::Mul(x, factor.value), hn::Mul(estimate, modulus));
  }
  [[nodiscard]] HWY_INLINE Vector times(Vector x, const Factors& factor) const {
    return settled(lazy_times(x, factor));
  }
  [[nodiscard]] HWY_INLINE Vector times(Vector x, const Factor& factor) const {
    return times(x, broadcast(factor));
  }

  /// a b + c d, for 2^31 - 1 only, where 2^31 is 1.
  [[nodiscard]] HWY_INLINE Vector dot(Vector a, Vector b, Vector c, Vector d) const {
    const Products even = hn::Add(hn::MulEven(a, b), hn::MulEven(c, d));
    const Products odd =
        hn::Add(hn::MulEven(odd_words(a), odd_words(b)), hn::MulEven(odd_words(c), odd_words(d)));
    return plus(settled(high_halves(hn::Add(even, even), hn::Add(odd, odd))),
                hn::And(low_halves(even, odd), modulus));
  }
};

using WordLanes = ResidueLanes<WordTag>;
using WideLanes = ResidueLanes<WideTag>;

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

/// Vectors of a + b i, on the `WordLanes` of 2^31 - 1 or on `LongLanes`.
template <class Base>
struct GaussianLanes : Base {
  // GCC would compile an inherited constructor for the wrong instruction set.
  HWY_INLINE explicit GaussianLanes(std::uint64_t value) : Base(value) {}
  using typename Base::Vector;
  struct Point {
    Vector real, imaginary;
  };
  struct Root {
    Vector real, imaginary, negated;  ///< The last is minus the imaginary part.
  };
  static constexpr std::int64_t lanes = hn::MaxLanes(typename Base::Tag());

  static HWY_INLINE Vector all(std::uint64_t value) {
    return hn::Set(typename Base::Tag(), static_cast<typename Base::Element>(value));
  }
  [[nodiscard]] HWY_INLINE Point sum(const Point& x, const Point& y) const {
    return {this->plus(x.real, y.real), this->plus(x.imaginary, y.imaginary)};
  }
  [[nodiscard]] HWY_INLINE Root as_root(const Point& w) const {
    return {w.real, w.imaginary, this->minus(all(0), w.imaginary)};
  }
  /// The inverse takes the conjugate of w.
  template <Direction Way = Direction::forward>
  [[nodiscard]] HWY_INLINE Point product(const Point& x, const Root& w) const {
    constexpr bool is_forward = Way == Direction::forward;
    return {this->dot(x.real, w.real, x.imaginary, is_forward ? w.negated : w.imaginary),
            this->dot(x.imaginary, w.real, x.real, is_forward ? w.imaginary : w.negated)};
  }
};

}  // namespace faltung::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
