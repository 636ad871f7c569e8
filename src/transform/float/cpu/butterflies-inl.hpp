// Discrete Fourier transforms of a few complex vectors, lane by lane and in registers. Highway includes this
// file once for each instruction set.

#if defined(FALTUNG_FFT_CPU_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_FFT_CPU_BUTTERFLIES_INL
#undef FALTUNG_FFT_CPU_BUTTERFLIES_INL
#else
#define FALTUNG_FFT_CPU_BUTTERFLIES_INL
#endif

#include <array>
#include <numbers>

#include "runtime/cpu/targets.hpp"
// Highway comes after the choice of targets.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::floating::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

template <class T>
constexpr int lanes = hn::MaxLanes(hn::ScalableTag<T>());

template <class T>
HWY_INLINE Vector<T> broadcast(double value) {
  return hn::Set(hn::ScalableTag<T>(), static_cast<T>(value));
}

template <class T>
struct Complex {
  Vector<T> re;
  Vector<T> im;
};

template <class T>
HWY_INLINE Complex<T> add(Complex<T> a, Complex<T> b) {
  return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)};
}

template <class T>
HWY_INLINE Complex<T> sub(Complex<T> a, Complex<T> b) {
  return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
}

template <class T>
HWY_INLINE Complex<T> mul(Complex<T> a, Complex<T> b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
}

/// a + factor b.
template <class T>
HWY_INLINE Complex<T> add_scaled(Complex<T> a, double factor, Complex<T> b) {
  const Vector<T> scale = broadcast<T>(factor);
  return {hn::MulAdd(scale, b.re, a.re), hn::MulAdd(scale, b.im, a.im)};
}

/// Swapping the parts before and after a forward transform makes it the inverse one.
template <class T>
HWY_INLINE Complex<T> swapped(Complex<T> a) {
  return {a.im, a.re};
}

/// a - i b and a + i b.
template <class T>
HWY_INLINE void quarter_turns(Complex<T> a, Complex<T> b, Complex<T>& minus, Complex<T>& plus) {
  minus = {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)};
  plus = {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)};
}

/// a - i factor b and a + i factor b.
template <class T>
HWY_INLINE void quarter_turns(Complex<T> a, double factor, Complex<T> b, Complex<T>& minus,
                              Complex<T>& plus) {
  const Vector<T> scale = broadcast<T>(factor);
  minus = {hn::MulAdd(scale, b.im, a.re), hn::NegMulAdd(scale, b.re, a.im)};
  plus = {hn::NegMulAdd(scale, b.im, a.re), hn::MulAdd(scale, b.re, a.im)};
}

// Each `dft` replaces x[k] by the sum of x[j] exp(-2 pi i j k / n).

template <class T>
HWY_INLINE void dft(Complex<T> (&/*x*/)[1]) {}

template <class T>
HWY_INLINE void dft(Complex<T> (&x)[2]) {
  const Complex<T> difference = sub(x[0], x[1]);
  x[0] = add(x[0], x[1]);
  x[1] = difference;
}

template <class T>
HWY_INLINE void dft(Complex<T> (&x)[3]) {
  constexpr double sine = 0.86602540378443864676;
  const Complex<T> sum = add(x[1], x[2]);
  quarter_turns(add_scaled(x[0], -0.5, sum), sine, sub(x[1], x[2]), x[1], x[2]);
  x[0] = add(x[0], sum);
}

template <class T>
HWY_INLINE void dft(Complex<T> (&x)[4]) {
  const Complex<T> even = add(x[0], x[2]);
  const Complex<T> odd = add(x[1], x[3]);
  quarter_turns(sub(x[0], x[2]), sub(x[1], x[3]), x[1], x[3]);
  x[0] = add(even, odd);
  x[2] = sub(even, odd);
}

template <class T>
HWY_INLINE void dft(Complex<T> (&x)[5]) {
  constexpr double cosine1 = 0.30901699437494742410;
  constexpr double cosine2 = -0.80901699437494742410;
  constexpr double sine1 = 0.95105651629515357212;
  constexpr double sine2 = 0.58778525229247312917;
  const Complex<T> sum1 = add(x[1], x[4]);
  const Complex<T> sum2 = add(x[2], x[3]);
  const Complex<T> difference1 = sub(x[1], x[4]);
  const Complex<T> difference2 = sub(x[2], x[3]);
  quarter_turns(add_scaled(add_scaled(x[0], cosine1, sum1), cosine2, sum2), sine1,
                add_scaled(difference1, sine2 / sine1, difference2), x[1], x[4]);
  quarter_turns(add_scaled(add_scaled(x[0], cosine2, sum1), cosine1, sum2), sine2,
                add_scaled(difference1, -sine1 / sine2, difference2), x[2], x[3]);
  x[0] = add(x[0], add(sum1, sum2));
}

/// Two and three are coprime, so this order of inputs and outputs needs no twiddles.
template <class T>
HWY_INLINE void dft(Complex<T> (&x)[6]) {
  Complex<T> even[] = {add(x[0], x[3]), add(x[2], x[5]), add(x[4], x[1])};
  Complex<T> odd[] = {sub(x[0], x[3]), sub(x[2], x[5]), sub(x[4], x[1])};
  dft(even);
  dft(odd);
  FALTUNG_UNROLL for (int k = 0; k < 3; ++k) {
    x[4 * k % 6] = even[k];
    x[(4 * k + 3) % 6] = odd[k];
  }
}

template <class T>
HWY_INLINE void dft(Complex<T> (&x)[8]) {
  constexpr double root_half = 0.70710678118654752440;
  Complex<T> even[] = {x[0], x[2], x[4], x[6]};
  Complex<T> odd[] = {x[1], x[3], x[5], x[7]};
  dft(even);
  dft(odd);
  // The eighth roots are (1 - i) and -i (1 - i), times a factor that rides on the last additions.
  const Complex<T> turned1{hn::Add(odd[1].re, odd[1].im), hn::Sub(odd[1].im, odd[1].re)};
  const Complex<T> turned3{hn::Add(odd[3].re, odd[3].im), hn::Sub(odd[3].im, odd[3].re)};
  x[0] = add(even[0], odd[0]);
  x[4] = sub(even[0], odd[0]);
  x[1] = add_scaled(even[1], root_half, turned1);
  x[5] = add_scaled(even[1], -root_half, turned1);
  quarter_turns(even[2], odd[2], x[2], x[6]);
  quarter_turns(even[3], root_half, turned3, x[3], x[7]);
}

template <class T>
HWY_INLINE void dft(Complex<T> (&x)[16]) {
  constexpr double cosines[] = {1, 0.92387953251128675613, 0.70710678118654752440, 0.38268343236508977173, 0};
  Complex<T> even[8];
  Complex<T> odd[8];
  FALTUNG_UNROLL for (int k = 0; k < 8; ++k) {
    even[k] = x[2 * k];
    odd[k] = x[2 * k + 1];
  }
  dft(even);
  dft(odd);
  FALTUNG_UNROLL for (int k = 0; k < 4; ++k) {
    const Complex<T> root{broadcast<T>(cosines[k]), broadcast<T>(-cosines[4 - k])};
    const Complex<T> low = k == 0 ? odd[k] : mul(odd[k], root);
    const Complex<T> high = k == 0 ? odd[k + 4] : mul(odd[k + 4], root);
    x[k] = add(even[k], low);
    x[k + 8] = sub(even[k], low);
    quarter_turns(even[k + 4], high, x[k + 4], x[k + 12]);
  }
}

/// The cosine and the sine of each multiple of 2 pi / Order, by their series.
template <int Order>
constexpr auto circle = [] {
  std::array<std::array<double, 2>, Order> points{};
  for (int k = 0; k < Order; ++k) {
    const long double angle = 2 * std::numbers::pi_v<long double> * (2 * k < Order ? k : k - Order) / Order;
    long double sums[2] = {};
    long double term = 1;
    for (int power = 0; power < 40; term *= angle / ++power) sums[power % 2] += power % 4 < 2 ? term : -term;
    points[k] = {static_cast<double>(sums[0]), static_cast<double>(sums[1])};
  }
  return points;
}();

/// Mirrored inputs share a cosine and have opposite sines, and so do mirrored outputs.
template <class T, int Order>
requires(Order > 5 && Order % 2 == 1) HWY_INLINE void dft(Complex<T> (&x)[Order]) {
  constexpr int half = Order / 2;
  const Complex<T> first = x[0];
  Complex<T> sums[half];
  Complex<T> differences[half];
  FALTUNG_UNROLL for (int j = 1; j <= half; ++j) {
    sums[j - 1] = add(x[j], x[Order - j]);
    differences[j - 1] = sub(x[j], x[Order - j]);
    x[0] = add(x[0], sums[j - 1]);
  }
  FALTUNG_UNROLL for (int k = 1; k <= half; ++k) {
    const double sine = circle<Order>[k][1];
    Complex<T> even = add_scaled(first, circle<Order>[k][0], sums[0]);
    Complex<T> odd = differences[0];
    FALTUNG_UNROLL for (int j = 2; j <= half; ++j) {
      even = add_scaled(even, circle<Order>[j * k % Order][0], sums[j - 1]);
      odd = add_scaled(odd, circle<Order>[j * k % Order][1] / sine, differences[j - 1]);
    }
    quarter_turns(even, sine, odd, x[k], x[Order - k]);
  }
}

}  // namespace faltung::floating::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
