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

/// Likewise for four vectors. x86 narrows them together in a third of the instructions.
template <class D, class Result>
HWY_INLINE void store_four_rounded(D d, const hn::Vec<D>* sums, Result* to) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (std::is_same_v<Result, std::uint8_t>) {
    const __m256i low = _mm256_packs_epi32(_mm256_cvtps_epi32(sums[0].raw), _mm256_cvtps_epi32(sums[1].raw));
    const __m256i high = _mm256_packs_epi32(_mm256_cvtps_epi32(sums[2].raw), _mm256_cvtps_epi32(sums[3].raw));
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    const hn::ScalableTag<Result> bytes;
    return hn::StoreU(
        hn::Vec<decltype(bytes)>{_mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), order)}, bytes,
        to);
  }
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (std::is_same_v<Result, std::uint8_t>) {
    const __m512i low = _mm512_packs_epi32(_mm512_cvtps_epi32(sums[0].raw), _mm512_cvtps_epi32(sums[1].raw));
    const __m512i high = _mm512_packs_epi32(_mm512_cvtps_epi32(sums[2].raw), _mm512_cvtps_epi32(sums[3].raw));
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    const hn::ScalableTag<Result> bytes;
    return hn::StoreU(
        hn::Vec<decltype(bytes)>{_mm512_permutexvar_epi32(order, _mm512_packus_epi16(low, high))}, bytes, to);
  }
#endif
  FALTUNG_UNROLL
  for (int v = 0; v < 4; ++v) store_rounded(d, sums[v], to + v * hn::MaxLanes(d));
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
