#include "ops/convolve/cpu/complex_steps.hpp"

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/complex_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ops/convolve/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void split(const T* numbers, T* real, T* imaginary, std::int64_t count) {
  const hn::ScalableTag<T> d;
  for (std::int64_t at = 0; at < count; at += lanes_of<T>) {
    auto first = hn::Zero(d);
    auto second = hn::Zero(d);
    hn::LoadInterleaved2(d, numbers + 2 * at, first, second);
    hn::StoreU(first, d, real + at);
    hn::StoreU(second, d, imaginary + at);
  }
}

template <class T>
void join(const T* real, const T* imaginary, T* numbers, std::int64_t count) {
  const hn::ScalableTag<T> d;
  for (std::int64_t at = 0; at < count; at += lanes_of<T>)
    hn::StoreInterleaved2(hn::LoadU(d, real + at), hn::LoadU(d, imaginary + at), d, numbers + 2 * at);
}

}  // namespace

ComplexCode<float> float_parts() { return {split<float>, join<float>}; }
ComplexCode<double> double_parts() { return {split<double>, join<double>}; }

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(float_parts);
HWY_EXPORT(double_parts);

template <>
ComplexCode<float> complex_code() {
  return HWY_DYNAMIC_DISPATCH(float_parts)();
}

template <>
ComplexCode<double> complex_code() {
  return HWY_DYNAMIC_DISPATCH(double_parts)();
}

}  // namespace faltung::convolution::cpu
#endif
