// What the loops over memory are made of: loads, stores and butterflies in place. Highway
// includes this file once for each instruction set.

#if defined(FALTUNG_FFT_CPU_PASS_STEPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_FFT_CPU_PASS_STEPS_INL
#undef FALTUNG_FFT_CPU_PASS_STEPS_INL
#else
#define FALTUNG_FFT_CPU_PASS_STEPS_INL
#endif

#include <cstdint>

#include "runtime/cpu/transpose-inl.hpp"
#include "transform/float/cpu/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::floating::HWY_NAMESPACE {

using faltung::HWY_NAMESPACE::transpose;

enum class Twiddles { none, scalars, vectors };

/// For a vector that is used more than once.
template <class T>
HWY_INLINE Vector<T> load(const T* address) {
  Vector<T> vector = hn::Load(hn::ScalableTag<T>(), address);
  FALTUNG_KEEP_IN_REGISTER(vector);
  return vector;
}

template <class T>
HWY_INLINE Complex<T> load(const T* re, const T* im) {
  return {load(re), load(im)};
}

template <class T>
HWY_INLINE void store(Complex<T> value, T* re, T* im) {
  hn::Store(value.re, hn::ScalableTag<T>(), re);
  hn::Store(value.im, hn::ScalableTag<T>(), im);
}

template <Twiddles Kind, class T>
HWY_INLINE Complex<T> twiddled(Complex<T> value, const T* twiddles, int leg) {
  if (Kind == Twiddles::none || leg == 0) return value;
  const hn::ScalableTag<T> d;
  const T* const twiddle = twiddles + 2 * (leg - 1) * (Kind == Twiddles::vectors ? lanes<T> : 1);
  if (Kind == Twiddles::vectors) return mul(value, load(twiddle, twiddle + lanes<T>));
  return mul(value, {hn::Set(d, twiddle[0]), hn::Set(d, twiddle[1])});
}

/// The inverse takes `re` and `im` swapped, which conjugates the twiddles too.
template <int Radix, bool Inverse, Twiddles Kind, class T>
HWY_INLINE void butterfly(T* re, T* im, std::int64_t pitch, const T* twiddles) {
  Complex<T> x[Radix];
  FALTUNG_UNROLL for (int leg = 0; leg < Radix; ++leg) {
    x[leg] = load(re + leg * pitch, im + leg * pitch);
    if (Inverse) x[leg] = twiddled<Kind>(x[leg], twiddles, leg);
  }
  dft(x);
  FALTUNG_UNROLL for (int leg = 0; leg < Radix; ++leg) {
    store(Inverse ? x[leg] : twiddled<Kind>(x[leg], twiddles, leg), re + leg * pitch, im + leg * pitch);
  }
}

}  // namespace faltung::floating::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
