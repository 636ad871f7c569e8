#include "transform/float/cpu/passes.hpp"

#include <cstdint>
#include <utility>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/float/cpu/passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/float/cpu/pass_steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::floating::HWY_NAMESPACE {
namespace {

/// Along x. The legs get short as the blocks get many, so the inner loop takes whichever is longer.
template <int Radix, bool Inverse, class T>
HWY_INLINE void run_with_vectors(const RadixPass<T>& pass, T* re, T* im) {
  struct Loop {
    std::int64_t count;
    std::int64_t data_step;
    std::int64_t twiddle_step;
  };
  Loop outer{pass.blocks, Radix * pass.leg_pitch, 0};
  Loop inner{pass.length / lanes<T>, lanes<T>, 2 * (Radix - 1) * lanes<T>};
  if (inner.count < outer.count) std::swap(inner, outer);
  for (std::int64_t index = 0; index < outer.count; ++index) {
    const T* twiddles = pass.twiddles + index * outer.twiddle_step;
    std::int64_t at = index * outer.data_step;
    for (const std::int64_t end = at + inner.count * inner.data_step; at != end; at += inner.data_step) {
      butterfly<Radix, Inverse, Twiddles::vectors>(re + at, im + at, pass.leg_pitch, twiddles);
      twiddles += inner.twiddle_step;
    }
  }
}

template <int Radix, bool Inverse, class T>
HWY_INLINE void run_with_scalars(const RadixPass<T>& pass, T* re, T* im) {
  constexpr int twiddle_step = 2 * (Radix - 1);
  const std::int64_t pitch = pass.leg_pitch;
  for (std::int64_t block = 0; block < pass.blocks; ++block, re += Radix * pitch, im += Radix * pitch) {
    const T* twiddles = pass.twiddles;
    std::int64_t at = 0;
    if (pass.starts_with_ones) {
      for (; at != pass.run; at += lanes<T>) {
        butterfly<Radix, Inverse, Twiddles::none>(re + at, im + at, pitch, twiddles);
      }
      twiddles += twiddle_step;
    }
    for (; at != pass.length; twiddles += twiddle_step) {
      for (const std::int64_t end = at + pass.run; at != end; at += lanes<T>) {
        butterfly<Radix, Inverse, Twiddles::scalars>(re + at, im + at, pitch, twiddles);
      }
    }
  }
}

template <class T, int Radix, bool Inverse>
void run_pass(const RadixPass<T>& given) {
  const RadixPass<T> pass = given;  // Vector stores could alias the caller's copy.
  T* const re = pass.data + (Inverse ? pass.imaginary : 0);
  T* const im = pass.data + (Inverse ? 0 : pass.imaginary);
  if (pass.run < lanes<T>) {
    run_with_vectors<Radix, Inverse>(pass, re, im);
  } else {
    run_with_scalars<Radix, Inverse>(pass, re, im);
  }
}

/// Loads a square of vectors and transforms what were their lanes.
template <class T>
HWY_INLINE void load_transformed(const T* data, std::int64_t imaginary, Complex<T> (&x)[lanes<T>]) {
  FALTUNG_UNROLL for (int part = 0; part < 2; ++part) {
    Vector<T> v[lanes<T>];
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) { v[k] = load(data + part * imaginary + k * lanes<T>); }
    transpose(v);
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k)(part == 0 ? x[k].re : x[k].im) = v[k];
  }
  dft(x);
}

template <class T>
void transform_lanes(T* data, std::int64_t imaginary, std::int64_t count) {
  for (const T* const end = data + count; data < end; data += lanes<T> * lanes<T>) {
    Complex<T> x[lanes<T>];
    load_transformed(data, imaginary, x);
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) {
      store(x[k], data + k * lanes<T>, data + imaginary + k * lanes<T>);
    }
  }
}

/// Multiplies a transformed square by the spectrum, and undoes `load_transformed`.
template <class T>
HWY_INLINE void store_convolved(Complex<T> (&x)[lanes<T>], const T* spectrum, T* data,
                                std::int64_t imaginary) {
  FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) {
    x[k] = swapped(mul(x[k], load(spectrum + k * lanes<T>, spectrum + imaginary + k * lanes<T>)));
  }
  dft(x);
  FALTUNG_UNROLL for (int part = 0; part < 2; ++part) {
    Vector<T> v[lanes<T>];
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) v[k] = part == 0 ? x[k].im : x[k].re;
    transpose(v);
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) {
      hn::Store(v[k], hn::ScalableTag<T>(), data + part * imaginary + k * lanes<T>);
    }
  }
}

template <class T>
void convolve_lanes(T* data, const T* spectrum, std::int64_t imaginary, std::int64_t count) {
  constexpr int square = lanes<T> * lanes<T>;
  for (const T* const end = data + count; data < end; data += square, spectrum += square) {
    Complex<T> x[lanes<T>];
    load_transformed(data, imaginary, x);
    store_convolved(x, spectrum, data, imaginary);
  }
}

template <class T>
void convolve_lanes_from(const T* transformed, T* data, const T* spectrum, std::int64_t imaginary,
                         std::int64_t count) {
  for (std::int64_t at = 0; at < count; at += lanes<T> * lanes<T>) {
    Complex<T> x[lanes<T>];
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) {
      x[k] = load(transformed + at + k * lanes<T>, transformed + at + imaginary + k * lanes<T>);
    }
    store_convolved(x, spectrum + at, data + at, imaginary);
  }
}

template <class T>
void multiply_from(const T* transformed, T* data, const T* spectrum, std::int64_t imaginary,
                   std::int64_t count) {
  for (std::int64_t at = 0; at < count; at += lanes<T>) {
    store(mul(load(transformed + at, transformed + at + imaginary),
              load(spectrum + at, spectrum + at + imaginary)),
          data + at, data + at + imaginary);
  }
}

template <class T>
void multiply(T* data, const T* spectrum, std::int64_t imaginary, std::int64_t count) {
  multiply_from(data, data, spectrum, imaginary, count);
}

template <class T, std::size_t... Index>
PassCode<T> code(std::index_sequence<Index...> /*radices*/) {
  PassCode<T> result{
      lanes<T>,        {}, {}, transform_lanes<T>, convolve_lanes<T>, multiply<T>, convolve_lanes_from<T>,
      multiply_from<T>};
  ((result.forward[radices[Index]] = run_pass<T, radices[Index], false>), ...);
  ((result.inverse[radices[Index]] = run_pass<T, radices[Index], true>), ...);
  return result;
}

}  // namespace

PassCode<float> float_passes() { return code<float>(std::make_index_sequence<radices.size()>()); }
PassCode<double> double_passes() { return code<double>(std::make_index_sequence<radices.size()>()); }

}  // namespace faltung::floating::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::floating {

HWY_EXPORT(float_passes);
HWY_EXPORT(double_passes);

template <>
PassCode<float> pass_code() {
  return HWY_DYNAMIC_DISPATCH(float_passes)();
}

template <>
PassCode<double> pass_code() {
  return HWY_DYNAMIC_DISPATCH(double_passes)();
}

}  // namespace faltung::floating
#endif
