#include "ops/convolve/cpu/byte_steps.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/byte_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ops/convolve/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
WholeSum select_whole_sum(ElementType /*samples*/, ElementType /*results*/, bool /*scales*/) {
  return nullptr;
}
#else
namespace {

using Shorts = hn::ScalableTag<std::int16_t>;
constexpr int block_vectors = 8;
constexpr std::int64_t short_lanes = lanes_of<std::int16_t>;
static_assert(block_vectors * short_lanes <= longest_whole_block);

/// Stores two vectors of sums.
template <class Result>
HWY_INLINE void store_scaled(const WholeRow& row, const hn::Vec<Shorts>* sums, Result* to) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> whole;
  const hn::Half<Shorts> half;
  hn::Vec<decltype(d)> scaled[4];
  FALTUNG_UNROLL
  for (int v = 0; v < 4; ++v) {
    const auto part = v % 2 == 0 ? hn::LowerHalf(half, sums[v / 2]) : hn::UpperHalf(half, sums[v / 2]);
    const auto exact = hn::Add(hn::PromoteTo(whole, part), hn::Set(whole, row.centre));
    scaled[v] = hn::Mul(hn::ConvertTo(d, exact), hn::Set(d, row.gain));
    if constexpr (std::is_same_v<Result, float>) hn::StoreU(scaled[v], d, to + v * lanes_of<float>);
  }
  if constexpr (std::is_integral_v<Result>) store_four_rounded(d, scaled, to);
}

template <class Sample, class Result, bool Scales>
void sum_row(const WholeRow& given, void* results) {
  const WholeRow row = given;  // Stores cannot alias a copy.
  const Shorts d;
  constexpr std::int64_t block = block_vectors * short_lanes;
  for (std::int64_t next = 0; next < row.width; next += block) {
    const std::int64_t at = std::min(next, row.width - block);
    hn::Vec<Shorts> sums[block_vectors];
    FALTUNG_UNROLL
    for (auto& sum : sums) sum = hn::Set(d, static_cast<std::int16_t>(-row.centre));
    if (!Scales && row.start != nullptr) {
      FALTUNG_UNROLL
      for (int v = 0; v < block_vectors; ++v) sums[v] = hn::LoadU(d, row.start + at + v * short_lanes);
    }
    for (const WholeTerm& term : row.terms) {
      const Sample* const run = static_cast<const Sample*>(row.samples) + at + term.offset;
      const auto add = [&](auto weighted) HWY_ATTR {
        FALTUNG_UNROLL
        for (int v = 0; v < block_vectors; ++v)
          sums[v] = hn::Add(sums[v], weighted(load_as<std::int16_t>(run + v * short_lanes)));
      };
      if (term.tap == 1) {
        add([](auto samples) HWY_ATTR { return samples; });
      } else {
        add([&](auto samples) HWY_ATTR { return hn::Mul(hn::Set(d, term.tap), samples); });
      }
    }
    FALTUNG_UNROLL
    for (int v = 0; v < block_vectors; ++v) {
      Result* const to = static_cast<Result*>(results) + at + v * short_lanes;
      if constexpr (Scales) {
        if (v % 2 == 0) store_scaled(row, sums + v, to);
      } else {
        hn::StoreU(sums[v], d, to);
      }
    }
  }
}

template <class Sample>
WholeSum sum_to(ElementType results, bool scales) {
  if (!scales) return sum_row<Sample, std::int16_t, false>;
  if (results == ElementType::uint8) return sum_row<Sample, std::uint8_t, true>;
  if (results == ElementType::int16) return sum_row<Sample, std::int16_t, true>;
  return results == ElementType::float32 ? sum_row<Sample, float, true> : nullptr;
}

}  // namespace

WholeSum select_whole_sum(ElementType samples, ElementType results, bool scales) {
  return samples == ElementType::uint8 ? sum_to<std::uint8_t>(results, scales)
                                       : sum_to<std::int16_t>(results, scales);
}
#endif

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(select_whole_sum);

WholeSum whole_sum(ElementType samples, ElementType results, bool scales) {
  return HWY_DYNAMIC_DISPATCH(select_whole_sum)(samples, results, scales);
}

}  // namespace faltung::convolution::cpu
#endif
