// Writes a value to a lattice in an array. What was there goes to `taken`, unless `first_taken` is negative.
// Takes: REAL_TYPE, SAMPLE_TYPE.

#include "deconvolve/parts/walk.cl"

typedef REAL_TYPE Real;

KERNEL faltung_deconvolve_exchange(GLOBAL SAMPLE_TYPE* RESTRICT array, const Walk walk, const Real value,
                                   GLOBAL Real* RESTRICT taken, const Index first_taken) {
  const Index index = (Index)group_index() * THREADS + thread_index();
  if (index >= walk.count) return;
  const Index place = place_in(walk, index);
  if (first_taken >= 0) taken[first_taken + index] = (Real)array[place];
  array[place] = (SAMPLE_TYPE)value;
}
