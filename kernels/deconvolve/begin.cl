// Takes the factor from the estimate, which is one more than each voxel's sensitivity, and starts from
// `first`.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;

KERNEL faltung_deconvolve_begin(GLOBAL Real* RESTRICT estimate, GLOBAL Real* RESTRICT lookahead,
                                GLOBAL Real* RESTRICT factor, const Index count, const Real first,
                                const Real least_sensitivity) {
  const Index index = (Index)group_index() * THREADS + thread_index();
  if (index >= count) return;
  factor[index] = 1 / fmax(estimate[index] - 1, least_sensitivity);
  estimate[index] = first;
  lookahead[index] = first;
}
