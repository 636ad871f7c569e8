// Sums the taps of one kernel in each group, and may divide them by that sum. The host refuses a sum that has
// nearly cancelled. Nothing can be refused here, so such a kernel becomes NaN.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;
#include "dialect/private_loops.cl"
#include "arith/compensated_sum.cl"
#include "convolve/checks/level.cl"
#include "convolve/taps/layout.cl"

typedef struct {
  Real real[THREADS], imaginary[THREADS], norms[THREADS];
  uint peak;
} Shares;

FUNCTION Real total_of(SHARED const Real* shares) {
  Real total = 0;
  Real error = 0;
  PRIVATE_FOR (int i = 0; i < THREADS; ++i) {
    error += shares[i];
    carry_block(&total, &error);
  }
  return total;
}

KERNEL faltung_convolve_taps_normalize(GLOBAL Real* real, GLOBAL Real* imaginary, const uint count,
                                       const uint is_complex, const uint divides, const float least_share) {
  DECLARE_SHARED(Shares, shares);
  const Index first = group_index() * pitch_of_taps(count);
  if (thread_index() == 0) shares->peak = 0;
  synchronize_group();
  uint peak = 0;
  PRIVATE_FOR (uint i = thread_index(); i < count; i += THREADS)
    peak = max(peak, max(level_of(real[first + i]), is_complex ? level_of(imaginary[first + i]) : 0U));
  atomic_max(&shares->peak, peak);
  synchronize_group();

  // Scaled, the sums stay in range.
  const int exponent = (int)(shares->peak >> LEVEL_FRACTION_BITS) - EXPONENT_BIAS;
  Real x = 0, x_error = 0, y = 0, y_error = 0, norm = 0;
  PRIVATE_FOR (uint i = thread_index(); i < count; i += THREADS) {
    const Real a = times_two_to(real[first + i], -exponent);
    const Real b = is_complex ? times_two_to(imaginary[first + i], -exponent) : (Real)0;
    x_error += a;
    y_error += b;
    carry_block(&x, &x_error);
    carry_block(&y, &y_error);
    norm += is_complex ? sqrt(a * a + b * b) : fabs(a);
  }
  shares->real[thread_index()] = x;
  shares->imaginary[thread_index()] = y;
  shares->norms[thread_index()] = norm;
  synchronize_group();

  x = total_of(shares->real);
  y = is_complex ? total_of(shares->imaginary) : (Real)0;
  const Real square = x * x + y * y;
  const bool is_usable =
      shares->peak < INFINITE_LEVEL && square > 0 && sqrt(square) >= least_share * total_of(shares->norms);
  if (thread_index() == 0) {
    real[first + count + SUM_OF_TAPS] = !is_usable ? (Real)NAN
                                        : divides  ? (Real)1
                                                   : times_two_to(x, exponent);
  }
  PRIVATE_FOR (uint i = thread_index(); i < (divides || !is_usable ? count : 0); i += THREADS) {
    const Real a = is_usable ? times_two_to(real[first + i], -exponent) : (Real)NAN;
    const Real b = is_complex ? times_two_to(imaginary[first + i], -exponent) : (Real)0;
    real[first + i] = is_complex ? (a * x + b * y) / square : a / x;
    if (is_complex) imaginary[first + i] = (b * x - a * y) / square;
  }
}
