#include "ops/convolve/cpu/band_steps.hpp"

#include <tuple>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/band_steps.cpp"
#include <hwy/foreach_target.h>

#include "ops/convolve/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {
namespace {

template <class T, class U>
void select(const T* samples, U* to, std::int64_t count, U least, U ceiling, U scale) {
  const hn::ScalableTag<U> d;
  for (std::int64_t index = 0; index < count; index += lanes_of<U>) {
    const auto values = load_as<U>(samples + index);
    const auto is_kept =
        hn::And(hn::Ge(hn::Abs(values), hn::Set(d, least)), hn::Lt(hn::Abs(values), hn::Set(d, ceiling)));
    hn::StoreU(hn::Mul(hn::IfThenElseZero(is_kept, values), hn::Set(d, scale)), d, to + index);
  }
}

/// Returns `squares` with those of the sums that it zeroes.
template <class T, class V>
HWY_INLINE V flush_vector(T* sums, V floor, V per_floor, V squares) {
  const V values = load_as<T>(sums);
  const auto is_noise = hn::Lt(hn::Abs(values), floor);
  hn::StoreU(hn::IfThenZeroElse(is_noise, values), hn::ScalableTag<T>(), sums);
  const V removed = hn::Mul(hn::IfThenElseZero(is_noise, values), per_floor);
  return hn::MulAdd(removed, removed, squares);
}

template <class T>
double flush(T* sums, std::int64_t count, T floor) {
  const hn::ScalableTag<T> d;
  if (floor == 0) return 0;
  const auto floors = hn::Set(d, floor);
  const auto per_floor = hn::Set(d, 1 / floor);
  auto even = hn::Zero(d);
  auto odd = even;
  constexpr std::int64_t lanes = lanes_of<T>;
  T* const end = sums + count;
  for (; end - sums >= 2 * lanes; sums += 2 * lanes) {
    even = flush_vector(sums, floors, per_floor, even);
    odd = flush_vector(sums + lanes, floors, per_floor, odd);
  }
  if (sums != end) even = flush_vector(sums, floors, per_floor, even);
  return sum_of(hn::Add(even, odd));
}

template <class T>
HWY_INLINE auto amplified(const T* values, Gain gain) {
  const hn::ScalableTag<T> d;
  return hn::Mul(hn::Mul(load_as<T>(values), hn::Set(d, static_cast<T>(gain.first))),
                 hn::Set(d, static_cast<T>(gain.second)));
}

template <class T>
void amplify(T* sums, std::int64_t count, Gain gain) {
  for (std::int64_t index = 0; index < count; index += lanes_of<T>) {
    hn::StoreU(amplified(sums + index, gain), hn::ScalableTag<T>(), sums + index);
  }
}

template <class T>
void add_wide(const double* terms, const T* before, T* sums, std::int64_t count, Gain gain) {
  const hn::Rebind<T, hn::ScalableTag<double>> narrow;
  for (std::int64_t index = 0; index < count; index += lanes_of<double>) {
    auto total = amplified(terms + index, gain);
    if (before != nullptr) total = hn::Add(total, load_as<double>(before + index));
    if constexpr (std::is_same_v<T, double>) {
      hn::StoreU(total, narrow, sums + index);
    } else if constexpr (HWY_TARGET == HWY_SCALAR) {
      sums[index] = static_cast<T>(hn::GetLane(total));  // Its `DemoteTo` saturates.
    } else {
      hn::StoreU(hn::DemoteTo(narrow, total), narrow, sums + index);
    }
  }
}

template <class T>
void add_products(const Products<T>& given) {
  const Products<T> products = given;  // Vector stores could alias the caller's copy.
  const hn::ScalableTag<T> d;
  const auto sample = hn::Set(d, products.sample);
  const std::int64_t last = (products.width - 1) / lanes_of<T> * lanes_of<T>;
  const auto is_inside = hn::FirstN(d, products.width - last);
  for (std::int64_t row = 0; row < products.rows; ++row) {
    const T* const taps = products.taps + row * products.taps_pitch;
    T* const sums = products.sums + row * products.sums_pitch;
    for (std::int64_t x = 0; x < last; x += lanes_of<T>) {
      hn::StoreU(hn::MulAdd(sample, load_as<T>(taps + x), load_as<T>(sums + x)), d, sums + x);
    }
    const auto before = load_as<T>(sums + last);
    hn::StoreU(hn::IfThenElse(is_inside, hn::MulAdd(sample, load_as<T>(taps + last), before), before), d,
               sums + last);
  }
}

template <class T>
constexpr BandCode<T> code{select<T, T>, select<T, double>, flush<T>,
                           amplify<T>,   add_wide<T>,       add_products<T>};

}  // namespace

std::tuple<const BandCode<float>&, const BandCode<double>&> band_codes() {
  return {code<float>, code<double>};
}

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(band_codes);

template <class T>
const BandCode<T>& band_code() {
  return std::get<const BandCode<T>&>(HWY_DYNAMIC_DISPATCH(band_codes)());
}

template const BandCode<float>& band_code();
template const BandCode<double>& band_code();

}  // namespace faltung::convolution::cpu
#endif
