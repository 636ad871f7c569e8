// Each group finds the largest magnitude above zero and below zero in its share of an array of integers.

#include "exact/parts/any_integer.cl"

KERNEL faltung_exact_range(GLOBAL const uchar* RESTRICT base, Index offset, int bytes, int is_signed,
                           Index count, GLOBAL ulong* RESTRICT found) {
  DECLARE_SHARED(ulong, largest);
  const uint thread = thread_index();
  ulong above = 0;
  ulong below = 0;
  for (Index index = (Index)group_index() * THREADS + thread; index < count;
       index += (Index)group_count() * THREADS) {
    const AnyInteger value = load_integer(base + offset, index, bytes, is_signed);
    if (value.is_negative) {
      below = GREATER(below, value.magnitude);
    } else {
      above = GREATER(above, value.magnitude);
    }
  }
  largest[2 * thread] = above;
  largest[2 * thread + 1] = below;
  for (uint reach = THREADS; reach >= 2; reach /= 2) {
    synchronize_group();
    if (thread < reach) largest[thread] = GREATER(largest[thread], largest[thread + reach]);
  }
  if (thread < 2) found[2 * group_index() + thread] = largest[thread];
}
