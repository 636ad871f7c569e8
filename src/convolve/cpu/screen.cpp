#include "convolve/cpu/screen.hpp"

#include <cmath>
#include <cstdint>

#include "convolve/problem.hpp"
#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "convolve/cpu/screen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
HWY_INLINE bool screen(const T* samples, std::int64_t count) {
  const hn::ScalableTag<T> d;
  const auto limit = hn::Set(d, static_cast<T>(exceptional_magnitude));
  auto ordinary = hn::Eq(limit, limit);
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  const std::int64_t whole = count / lanes * lanes;
  for (std::int64_t index = whole; index < count; ++index) {
    if (!(std::abs(samples[index]) < static_cast<T>(exceptional_magnitude))) return true;
  }
#pragma GCC unroll 4
  for (std::int64_t index = 0; index < whole; index += lanes) {
    ordinary = hn::And(ordinary, hn::Lt(hn::Abs(hn::LoadU(d, samples + index)), limit));
  }
  return !hn::AllTrue(d, ordinary);
}

bool screen_floats(const float* samples, std::int64_t count) { return screen(samples, count); }
bool screen_doubles(const double* samples, std::int64_t count) { return screen(samples, count); }

}  // namespace faltung::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::cpu {

HWY_EXPORT(screen_floats);
HWY_EXPORT(screen_doubles);

template <>
bool any_exceptional(const float* samples, std::int64_t count) {
  return HWY_DYNAMIC_DISPATCH(screen_floats)(samples, count);
}

template <>
bool any_exceptional(const double* samples, std::int64_t count) {
  return HWY_DYNAMIC_DISPATCH(screen_doubles)(samples, count);
}

}  // namespace faltung::cpu
#endif
