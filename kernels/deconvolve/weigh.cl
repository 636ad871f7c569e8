// Makes the ratio 1 where the sample is finite and else 0, and fills the estimate's three arrays with ones.
// Takes: REAL_TYPE, SAMPLE_TYPE.

typedef REAL_TYPE Real;

KERNEL faltung_deconvolve_weigh(GLOBAL const SAMPLE_TYPE* RESTRICT samples, GLOBAL Real* RESTRICT ratio,
                                const Index sample_count, GLOBAL Real* RESTRICT estimate,
                                GLOBAL Real* RESTRICT lookahead, GLOBAL Real* RESTRICT factor,
                                const Index count) {
  const Index index = (Index)group_index() * THREADS + thread_index();
  if (index >= count) return;
  if (index < sample_count) ratio[index] = isfinite((Real)samples[index]) ? (Real)1 : (Real)0;
  estimate[index] = 1;
  lookahead[index] = 1;
  factor[index] = 1;
}
