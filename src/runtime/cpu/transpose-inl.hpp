// Highway includes this file once for each instruction set.

#if defined(FALTUNG_RUNTIME_CPU_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_RUNTIME_CPU_TRANSPOSE_INL
#undef FALTUNG_RUNTIME_CPU_TRANSPOSE_INL
#else
#define FALTUNG_RUNTIME_CPU_TRANSPOSE_INL
#endif

#include "runtime/cpu/targets.hpp"

// After the choice of targets.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Transposes a square of lanes by log2(Count) perfect shuffles.
template <class V, int Count>
HWY_INLINE void transpose([[maybe_unused]] V (&v)[Count]) {
#if HWY_TARGET != HWY_SCALAR
  const hn::DFromV<V> d;
  V w[Count];
  if constexpr (sizeof(V) == 32) {
    // Shuffles are cheap only within a half, so the halves are exchanged once and then transposed side by
    // side.
    constexpr int half = Count / 2;
    FALTUNG_UNROLL for (int k = 0; k < half; ++k) {
      w[k] = hn::ConcatLowerLower(d, v[k + half], v[k]);
      w[k + half] = hn::ConcatUpperUpper(d, v[k + half], v[k]);
    }
    FALTUNG_UNROLL for (int round = 1; round < half; round *= 2) {
      FALTUNG_UNROLL for (int k = 0; k < half; ++k) {
        const int first = k + k / (half / 2) * (half / 2);
        v[2 * k] = hn::InterleaveLower(d, w[first], w[first + half / 2]);
        v[2 * k + 1] = hn::InterleaveUpper(d, w[first], w[first + half / 2]);
      }
      FALTUNG_UNROLL for (int k = 0; k < Count; ++k) w[k] = v[k];
    }
  } else {
    FALTUNG_UNROLL for (int round = 1; round < Count; round *= 2) {
      FALTUNG_UNROLL for (int k = 0; k < Count / 2; ++k) {
        w[k] = hn::ConcatEven(d, v[2 * k + 1], v[2 * k]);
        w[k + Count / 2] = hn::ConcatOdd(d, v[2 * k + 1], v[2 * k]);
      }
      FALTUNG_UNROLL for (int k = 0; k < Count; ++k) v[k] = w[k];
    }
  }
#endif
}

}  // namespace faltung::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
