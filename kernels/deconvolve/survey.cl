// Each group adds up the four SampleTotals of its share of an image.

#include "arith/element.cl"
#include "deconvolve/parts/walk.cl"

KERNEL faltung_deconvolve_survey(GLOBAL const Input* RESTRICT image, const Walk walk, const Real background,
                                 GLOBAL Real* RESTRICT totals) {
  DECLARE_SHARED(Real, sums);
  const uint thread = thread_index();
  Real count = 0;
  Real light = 0;
  Real negatives = 0;
  Real deficit = 0;
  for (Index index = (Index)group_index() * THREADS + thread; index < walk.count;
       index += (Index)group_count() * THREADS) {
    const Real value = to_real(image[place_in(walk, index)]);
    if (isfinite(value)) {
      count += 1;
      light += fmax(value - background, (Real)0);
      negatives += value < 0 ? (Real)1 : (Real)0;
      deficit += fmax(-value, (Real)0);
    }
  }
  sums[4 * thread] = count;
  sums[4 * thread + 1] = light;
  sums[4 * thread + 2] = negatives;
  sums[4 * thread + 3] = deficit;
  synchronize_group();
  if (thread < 4) {
    Real sum = 0;
    ROLLED_FOR (uint other = 0; other < THREADS; ++other) sum += sums[4 * other + thread];
    totals[4 * group_index() + thread] = sum;
  }
}
