#include "ops/exact/cpu/direct_sums.hpp"

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/exact/cpu/direct_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::exact::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag, class Vector>
HWY_INLINE Vector product(Tag tag, Vector a, Vector b) {
  if constexpr (sizeof(hn::TFromD<Tag>) == 4) {
    return hn::Mul(a, b);
  } else if constexpr (HWY_TARGET == HWY_SCALAR) {
    return hn::Set(tag, hn::GetLane(a) * hn::GetLane(b));
  } else {
    const hn::Repartition<std::int32_t, Tag> halves;
    return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
  }
}

template <class T>
HWY_INLINE void accumulate_vectors(const Products<T>& products, T* HWY_RESTRICT sums) {
  constexpr int held = 4;
  const hn::ScalableTag<T> tag;
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(tag));
  for (std::int64_t first = 0; first < products.count; first += held * lanes) {
    hn::Vec<decltype(tag)> sum[held];
    FALTUNG_UNROLL for (int i = 0; i < held; ++i) sum[i] = hn::LoadU(tag, sums + first + i * lanes);
    for (std::int64_t tap = 0; tap < products.tap_count; ++tap) {
      const auto weight = hn::Set(tag, products.taps[tap]);
      const T* const terms = products.window + first + tap;
      FALTUNG_UNROLL for (int i = 0; i < held; ++i) {
        sum[i] = hn::Add(sum[i], product(tag, hn::LoadU(tag, terms + i * lanes), weight));
      }
    }
    FALTUNG_UNROLL for (int i = 0; i < held; ++i) hn::StoreU(sum[i], tag, sums + first + i * lanes);
  }
}

void accumulate_32(const Products<std::int32_t>& products, std::int32_t* sums) {
  accumulate_vectors(products, sums);
}

void accumulate_64(const Products<std::int64_t>& products, std::int64_t* sums) {
  accumulate_vectors(products, sums);
}

}  // namespace
}  // namespace faltung::exact::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::exact::cpu {
namespace {

HWY_EXPORT(accumulate_32);
HWY_EXPORT(accumulate_64);

template <class Sum>
void accumulate_scalars(const Products<std::int64_t>& products, Sum* sums) {
  for (std::int64_t first = 0; first < products.count; first += 2) {
    Sum even = sums[first];
    Sum odd = sums[first + 1];
    const std::int64_t* const terms = products.window + first;
    for (std::int64_t tap = 0; tap < products.tap_count; ++tap) {
      even += Sum{terms[tap]} * products.taps[tap];
      odd += Sum{terms[tap + 1]} * products.taps[tap];
    }
    sums[first] = even;
    sums[first + 1] = odd;
  }
}

}  // namespace

void accumulate(const Products<std::int32_t>& products, std::int32_t* sums) {
  HWY_DYNAMIC_DISPATCH(accumulate_32)(products, sums);
}

void accumulate_short(const Products<std::int64_t>& products, std::int64_t* sums) {
  HWY_DYNAMIC_DISPATCH(accumulate_64)(products, sums);
}

void accumulate(const Products<std::int64_t>& products, std::int64_t* sums) {
  accumulate_scalars(products, sums);
}

void accumulate(const Products<std::int64_t>& products, Int128* sums) { accumulate_scalars(products, sums); }

void accumulate(const Products<WideTerm>& products, WideSum* sums) {
  for (std::int64_t index = 0; index < products.count; ++index) {
    WideSum sum = sums[index];
    std::uint64_t negatives = 0;
    for (std::int64_t tap = 0; tap < products.tap_count; ++tap) {
      // A negative product is added as its complement, and the ones that this lacks follow at the end.
      const WideTerm& term = products.window[index + tap];
      const std::int64_t sign = term.sign ^ products.taps[tap].sign;
      const field::Uint128 bits =
          field::Uint128{term.magnitude} * products.taps[tap].magnitude ^ Int128 { sign };
      sum.low += bits;
      sum.high += sign + (sum.low < bits ? 1 : 0);
      negatives -= sign;
    }
    sum.low += negatives;
    sum.high += sum.low < negatives ? 1 : 0;
    sums[index] = sum;
  }
}

}  // namespace faltung::exact::cpu
#endif
