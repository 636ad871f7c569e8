// Multiplies a dense run of complex values by a real factor, in place.
// Takes: ITEMS, REAL_TYPE.

typedef REAL_TYPE Real;
typedef PAIR_OF(REAL_TYPE) Pair;

KERNEL faltung_fft_scale(GLOBAL Real* reals, const Index offset, const Index count, const Real factor) {
  GLOBAL Pair* const values = (GLOBAL Pair*)(reals + offset);
  const Index first = (Index)group_index() * (THREADS * ITEMS) + thread_index();
  if (first >= count) return;
  Pair held[ITEMS];
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i)
    held[i] = values[first + (first + i * THREADS < count ? i * THREADS : 0)];
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
    held[i].x *= factor;
    held[i].y *= factor;
    if (first + i * THREADS < count) values[first + i * THREADS] = held[i];
  }
}
