// Highway includes this file once for each instruction set.

#if defined(FALTUNG_CONVOLVE_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_CONVOLVE_CPU_LANES_INL
#undef FALTUNG_CONVOLVE_CPU_LANES_INL
#else
#define FALTUNG_CONVOLVE_CPU_LANES_INL
#endif

#include <cstdint>
#include <type_traits>
#include <vector>

#include "runtime/cpu/targets.hpp"

// After the choice of targets.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr std::int64_t lanes_of = hn::MaxLanes(hn::ScalableTag<T>());

/// A vector of `U` from elements that may be narrower.
template <class U, class T>
HWY_INLINE auto load_as(const T* from) {
  const hn::ScalableTag<U> d;
  if constexpr (std::is_same_v<T, U>) {
    return hn::LoadU(d, from);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, decltype(d)>(), from));
  }
}

/// Rounds finite floats under 2^22, and saturates them to a narrow integer type.
template <class D, class Result>
HWY_INLINE void store_rounded(D d, hn::Vec<D> sums, Result* to) {
  // Adding this leaves the nearest integer in the low bits.
  const auto shift = hn::Set(d, 0x1.8p23F);
  const hn::RebindToSigned<D> whole;
  const hn::Rebind<Result, D> narrow;
  const auto rounded = hn::Sub(hn::BitCast(whole, hn::Add(sums, shift)), hn::BitCast(whole, shift));
  hn::StoreU(hn::DemoteTo(narrow, rounded), narrow, to);
}

template <class V>
HWY_INLINE auto sum_of(V vector) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), vector));
}

/// Appends `first + lane` for each lane that is set.
template <class D>
HWY_INLINE void append_lanes(D d, hn::Mask<D> mask, std::int64_t first, std::vector<std::int64_t>& indices) {
  if (HWY_LIKELY(hn::AllFalse(d, mask))) return;
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  for (unsigned bits = bytes[0] | unsigned{bytes[1]} << 8; bits != 0; bits &= bits - 1) {
    indices.push_back(first + static_cast<std::int64_t>(hwy::Num0BitsBelowLS1Bit_Nonzero32(bits)));
  }
}

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
