// The steps of kernels/thread/odd_dft.cl, on vectors. Highway includes this file once for each instruction
// set.

#if defined(FALTUNG_NTT_CPU_WINOGRAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_NTT_CPU_WINOGRAD_INL
#undef FALTUNG_NTT_CPU_WINOGRAD_INL
#else
#define FALTUNG_NTT_CPU_WINOGRAD_INL
#endif

#include "transform/field/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::HWY_NAMESPACE {

template <class Lanes>
struct Winograd {
  using Vector = typename Lanes::Vector;

  Lanes field;
  const typename Lanes::Constant* factors;

  HWY_INLINE void three(Vector& zero, Vector& one, Vector& two) const {
    const Vector sum = field.plus(one, two);
    const Vector odd = field.times(field.minus(one, two), factors[1]);
    zero = field.plus(zero, sum);
    const Vector even = field.plus(zero, field.times(sum, factors[0]));
    one = field.plus(even, odd);
    two = field.minus(even, odd);
  }

  template <int Points>
  HWY_INLINE void correlate(Vector* u, int first) const {
    const Vector total = field.plus(field.plus(u[0], u[1]), u[2]);
    const Vector a = field.minus(u[0], u[2]);
    const Vector b = field.minus(u[1], u[2]);
    const Vector common = field.times(field.plus(a, b), factors[first + 1]);
    u[0] = field.plus(common, field.times(a, factors[first + 2]));
    u[1] = field.plus(common, field.times(b, factors[first + 3]));
    u[2] = field.minus(hn::Zero(typename Lanes::Tag()), field.plus(u[0], u[1]));
    if constexpr (Points == 7) {
      const Vector mean = field.times(total, factors[first]);
      FALTUNG_UNROLL for (int i = 0; i < 3; ++i) u[i] = field.plus(u[i], mean);
    }
  }

  template <int Points>
  HWY_INLINE void dft(Vector* x) const {
    if (Points == 3) return three(x[0], x[1], x[2]);
    constexpr int units[3] = {1, Points == 7 ? 2 : 4, Points == 7 ? 4 : 7};
    Vector sums[3];
    Vector differences[3];
    FALTUNG_UNROLL for (int i = 0; i < 3; ++i) {
      sums[i] = field.plus(x[units[i]], x[Points - units[i]]);
      differences[i] = field.minus(x[units[i]], x[Points - units[i]]);
    }
    Vector for_ahead = x[3];
    Vector for_behind = x[6];
    if constexpr (Points == 9) {
      three(x[0], for_ahead, for_behind);
      x[3] = field.plus(field.plus(x[1], x[4]), x[7]);
      x[6] = field.plus(field.plus(x[8], x[5]), x[2]);
      three(x[0], x[3], x[6]);
    } else {
      for_ahead = for_behind = x[0] = field.plus(field.plus(x[0], sums[0]), field.plus(sums[1], sums[2]));
    }
    correlate<Points>(sums, 2);
    correlate<Points>(differences, 6);
    FALTUNG_UNROLL for (int i = 0; i < 3; ++i) {
      x[units[i]] = field.plus(for_ahead, field.plus(sums[i], differences[i]));
      x[Points - units[i]] = field.plus(for_behind, field.minus(sums[i], differences[i]));
    }
  }
};

}  // namespace faltung::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
