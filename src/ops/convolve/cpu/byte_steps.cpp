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

/// Sums blocks of `Vectors`, to which `add_terms` adds the terms of the outputs from a place on.
template <int Vectors, class Result, bool Scales>
HWY_INLINE void sum_blocks(const WholeRow& row, Result* results, const auto& add_terms) {
  const Shorts d;
  constexpr std::int64_t block = Vectors * short_lanes;
  for (std::int64_t next = 0; next < row.width; next += block) {
    const std::int64_t at = std::min(next, row.width - block);
    hn::Vec<Shorts> sums[Vectors];
    FALTUNG_UNROLL
    for (auto& sum : sums) sum = hn::Set(d, static_cast<std::int16_t>(-row.centre));
    if (!Scales && row.start != nullptr) {
      FALTUNG_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[v] = hn::LoadU(d, row.start + at + v * short_lanes);
    }
    add_terms(at, sums);
    FALTUNG_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      Result* const to = results + at + v * short_lanes;
      if constexpr (Scales) {
        if (v % 2 == 0) store_scaled(row, sums + v, to);
      } else {
        hn::StoreU(sums[v], d, to);
      }
    }
  }
}

/// Long blocks share the cost of reading each term.
template <class Sample, class Result, bool Scales>
void sum_many_terms(const WholeRow row, Result* results) {
  sum_blocks<block_vectors, Result, Scales>(
      row, results, [&](std::int64_t at, hn::Vec<Shorts>* sums) HWY_ATTR {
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
            add([&](auto samples) HWY_ATTR { return hn::Mul(hn::Set(Shorts(), term.tap), samples); });
          }
        }
      });
}

/// A few terms stay in registers, and short blocks let loads and stores overlap.
template <int Terms, class Sample, class Result, bool Scales>
void sum_few_terms(const WholeRow row, Result* results) {
  const Sample* runs[Terms];
  hn::Vec<Shorts> taps[Terms];
  FALTUNG_UNROLL
  for (int term = 0; term < Terms; ++term) {
    runs[term] = static_cast<const Sample*>(row.samples) + row.terms[term].offset;
    taps[term] = hn::Set(Shorts(), row.terms[term].tap);
  }
  sum_blocks<2, Result, Scales>(row, results, [&](std::int64_t at, hn::Vec<Shorts>* sums) HWY_ATTR {
    FALTUNG_UNROLL
    for (int term = 0; term < Terms; ++term) {
      FALTUNG_UNROLL
      for (int v = 0; v < 2; ++v)
        sums[v] =
            hn::Add(sums[v], hn::Mul(taps[term], load_as<std::int16_t>(runs[term] + at + v * short_lanes)));
    }
  });
}

/// The loops take the row by value, since stores cannot alias a copy.
template <class Sample, class Result, bool Scales>
void sum_row(const WholeRow& row, void* results) {
  auto* const to = static_cast<Result*>(results);
  switch (row.terms.size()) {
    case 2:
      return sum_few_terms<2, Sample, Result, Scales>(row, to);
    case 3:
      return sum_few_terms<3, Sample, Result, Scales>(row, to);
    case 5:
      return sum_few_terms<5, Sample, Result, Scales>(row, to);
    default:
      return sum_many_terms<Sample, Result, Scales>(row, to);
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
