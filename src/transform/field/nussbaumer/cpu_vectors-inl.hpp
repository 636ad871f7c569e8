// Vectors of residues from 0 to the modulus inclusive. It is included once for each instruction set.

#if defined(FALTUNG_NUSSBAUMER_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_NUSSBAUMER_VECTORS
#undef FALTUNG_NUSSBAUMER_VECTORS
#else
#define FALTUNG_NUSSBAUMER_VECTORS
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "transform/field/nussbaumer/cpu_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::nussbaumer::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint32_t, widest_vector>;
using Signed = hn::RebindToSigned<Words>;
using Vector = hn::Vec<Words>;
using Factor = hn::Vec<Signed>;
using Wide = decltype(hn::MulEven(Factor(), Factor()));
constexpr std::int64_t lanes = hn::MaxLanes(Words());

HWY_INLINE Vector load(const std::uint32_t* words) { return hn::LoadU(Words(), words); }
HWY_INLINE void store(Vector value, std::uint32_t* words) { hn::Store(value, Words(), words); }

/// Of the even lanes, and of the odd ones.
struct Sums {
  Wide even;
  Wide odd;
};

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Factor odd_lanes(Factor value) { return value; }
HWY_INLINE Vector low_words(Wide value) { return hn::Set(Words(), static_cast<std::uint32_t>(value.raw)); }
template <class V>
HWY_INLINE Vector high_words(V even, V) {
  return hn::Set(Words(), static_cast<std::uint32_t>(even.raw >> 32));
}
HWY_INLINE void transpose(std::array<Vector, lanes>&) {}
#else
HWY_INLINE Factor odd_lanes(Factor value) { return hn::Shuffle2301(value); }
/// In the even lanes.
HWY_INLINE Vector low_words(Wide value) { return hn::BitCast(Words(), value); }
template <class V>
HWY_INLINE Vector high_words(V even, V odd) {
  return hn::OddEven(hn::BitCast(Words(), odd), hn::Shuffle2301(hn::BitCast(Words(), even)));
}
HWY_INLINE void transpose(std::array<Vector, lanes>& rows) {
  FALTUNG_UNROLL for (int round = 0; round < ceil_log2(lanes); ++round) {
    const std::array<Vector, lanes> old = rows;
    FALTUNG_UNROLL for (std::int64_t i = 0; i < lanes / 2; ++i) {
      rows[i] = hn::ConcatEven(Words(), old[2 * i + 1], old[2 * i]);
      rows[lanes / 2 + i] = hn::ConcatOdd(Words(), old[2 * i + 1], old[2 * i]);
    }
  }
}
#endif

HWY_INLINE Vector sum(Vector a, Vector b, Vector modulus) {
  const Vector whole = hn::Add(a, b);
  return hn::Min(whole, hn::Sub(whole, modulus));
}

HWY_INLINE Vector difference(Vector a, Vector b, Vector modulus) {
  const Vector whole = hn::Sub(a, b);
  return hn::Min(whole, hn::Add(whole, modulus));
}

/// The residue of least magnitude. Eight products of such fit 64 bits.
HWY_INLINE Factor centred(Vector a, Vector modulus) {
  const Factor value = hn::BitCast(Signed(), a);
  const Factor whole = hn::BitCast(Signed(), modulus);
  return hn::Sub(value, hn::IfThenElseZero(hn::Gt(value, hn::ShiftRight<1>(whole)), whole));
}

/// Montgomery's reduction: sums / 2^32, below the modulus, for magnitudes below 2^32 times the modulus.
HWY_INLINE Vector reduced(const Sums& sums, Vector modulus, Vector inverse) {
  const auto even = hn::MulEven(hn::Mul(low_words(sums.even), inverse), modulus);
  const auto odd = hn::MulEven(hn::Mul(low_words(sums.odd), inverse), modulus);
  const Vector high = high_words(sums.even, sums.odd);
  return difference(hn::Min(high, hn::Add(high, modulus)), high_words(even, odd), modulus);
}

}  // namespace faltung::field::nussbaumer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
