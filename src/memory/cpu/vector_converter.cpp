// Vector loops between the types that images have and the types that sums have.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "memory/cpu/element.hpp"
#include "memory/cpu/row_converter.hpp"
#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "memory/cpu/vector_converter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Highway's emulation of float16 neither rounds nor knows infinity.
constexpr bool has_float16_instructions = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;

template <class T>
using Lane = std::conditional_t<std::is_same_v<T, Half>, hwy::float16_t, T>;

/// Whether int32 holds every value of T, and `Sum` holds them exactly.
template <class T, class Sum>
constexpr bool is_small_integer = std::is_integral_v<T> &&
                                  (sizeof(T) <= 2 || (std::is_same_v<T, std::int32_t> && sizeof(Sum) == 8));

template <class T, class Sum>
constexpr bool has_loop = std::is_floating_point_v<Sum> && !std::is_same_v<T, Sum> &&
                          (is_small_integer<T, Sum> || std::is_same_v<T, float> ||
                           (has_float16_instructions && std::is_same_v<T, Half> && sizeof(Sum) == 4));

template <class D, class V>
HWY_INLINE hn::Vec<D> widen(D d, V narrow) {
  using T = hn::TFromV<V>;
  if constexpr (std::is_integral_v<T> && sizeof(T) < 4) {
    return widen(d, hn::PromoteTo(hn::Rebind<std::int32_t, D>(), narrow));
  } else if constexpr (sizeof(T) == sizeof(hn::TFromD<D>)) {
    return hn::ConvertTo(d, narrow);
  } else {
    return hn::PromoteTo(d, narrow);
  }
}

template <class T, class D>
HWY_INLINE auto narrow(D d, hn::Vec<D> wide) {
  const hn::Rebind<T, D> result;
  if constexpr (std::is_integral_v<T>) {
    const auto clamped =
        hn::Clamp(hn::IfThenZeroElse(hn::IsNaN(wide), wide), hn::Set(d, std::numeric_limits<T>::min()),
                  hn::Set(d, std::numeric_limits<T>::max()));
    if constexpr (sizeof(hn::TFromD<D>) == 4) {
      return hn::DemoteTo(result, hn::NearestInt(clamped));
    } else if constexpr (sizeof(T) == 4) {
      return hn::DemoteTo(result, hn::Round(clamped));
    } else {
      return hn::DemoteTo(result, hn::DemoteTo(hn::Rebind<std::int32_t, D>(), hn::Round(clamped)));
    }
  } else {
    return hn::DemoteTo(result, wide);
  }
}

template <class From, class To, bool Widens>
std::int64_t convert_vectors(const std::byte* from, std::byte* to, std::int64_t count) {
  const hn::ScalableTag<std::conditional_t<Widens, To, From>> wide;
  const hn::Rebind<From, decltype(wide)> source;
  const hn::Rebind<To, decltype(wide)> result;
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(wide));
  if (count < lanes) return 0;
  const auto convert = [&](std::int64_t index) HWY_ATTR {
    const auto values = hn::LoadU(source, reinterpret_cast<const From*>(from) + index);
    if constexpr (Widens) {
      hn::StoreU(widen(wide, values), result, reinterpret_cast<To*>(to) + index);
    } else {
      hn::StoreU(narrow<To>(wide, values), result, reinterpret_cast<To*>(to) + index);
    }
  };
#pragma GCC unroll 4
  for (std::int64_t index = 0; index < count - lanes; index += lanes) convert(index);
  convert(count - lanes);  // It overlaps the one before it.
  return count;
}

/// Aligned stores beat `memcpy` on the rows of a tile, while long rows gain from its streaming stores.
template <std::int64_t Size>
std::int64_t copy_vectors(const std::byte* from, std::byte* to, std::int64_t count) {
  const hn::ScalableTag<std::uint8_t> d;
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(d));
  constexpr std::int64_t longest = 65536;
  const std::int64_t bytes = count * Size;
  if (HWY_TARGET == HWY_SCALAR || bytes < lanes || bytes > longest) {
    std::memcpy(to, from, bytes);
    return count;
  }
  const auto* const source = reinterpret_cast<const std::uint8_t*>(from);
  auto* const destination = reinterpret_cast<std::uint8_t*>(to);
  const std::int64_t last = bytes - lanes;
  hn::StoreU(hn::LoadU(d, source), d, destination);
  const auto misalignment = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) % lanes);
#pragma GCC unroll 4
  for (std::int64_t at = lanes - misalignment; at < last; at += lanes) {
    hn::Store(hn::LoadU(d, source + at), d, destination + at);
  }
  hn::StoreU(hn::LoadU(d, source + last), d, destination + last);
  return count;
}

template <class From, class To>
constexpr RowConverter::Dense loop_for() {
  if constexpr (std::is_same_v<From, To>) {
    return copy_vectors<sizeof(From)>;
  } else if constexpr (HWY_TARGET != HWY_SCALAR && has_loop<From, To>) {
    return convert_vectors<Lane<From>, To, true>;
  } else if constexpr (HWY_TARGET != HWY_SCALAR && has_loop<To, From>) {
    return convert_vectors<From, Lane<To>, false>;
  } else {
    return nullptr;
  }
}

}  // namespace

RowConverter::Dense select_loop(ElementType from, ElementType to) {
  return with_element(from, [to]<class From>(From) {
    return with_element(to, []<class To>(To) { return loop_for<From, To>(); });
  });
}

}  // namespace faltung::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung {

HWY_EXPORT(select_loop);

RowConverter::Dense vector_converter(ElementType from, ElementType to) {
  return HWY_DYNAMIC_DISPATCH(select_loop)(from, to);
}

}  // namespace faltung
#endif
