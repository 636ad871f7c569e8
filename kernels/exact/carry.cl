// Adds one to each group of limbs that receives a carry from those below it, as exact/combine.cl left their
// `states`. A thread takes `run` such groups. There are at most THREADS groups of threads, so that each
// thread can also look at the share of one of those.

#include "exact/parts/carries.cl"

FUNCTION uint state_of_run(GLOBAL const uchar* states, uint first, uint end) {
  uint state = PASSES;
  for (; end > first && state == PASSES; --end) state = states[end - 1];
  return state;
}

FUNCTION void increment(GLOBAL ulong* limbs, uint first, uint end) {
  while (first < end && ++limbs[first] == 0) ++first;
}

KERNEL faltung_exact_carry(GLOBAL ulong* limbs, Index offset, uint count, GLOBAL const uchar* states,
                           uint run) {
  DECLARE_SHARED(uint, of_shares);
  SHARED uint* const of_runs = of_shares + THREADS;
  const uint thread = thread_index(), share = THREADS * run;
  const uint first = group_index() * share + thread * run,
             end = LESSER(first + run, CEIL_DIV(count, GROUP_LIMBS));
  await_earlier_kernel();
  of_shares[thread] =
      thread < group_index() ? state_of_run(states, thread * share, (thread + 1) * share) : PASSES;
  of_runs[thread] = state_of_run(states, first, end);
  synchronize_group();
  uint state = joined(joined_below(of_shares, group_index()), joined_below(of_runs, thread));
  for (uint group = first; group < first + run; ++group) {
    if (group >= end) continue;
    if (state == STARTS)
      increment(limbs + offset, group * GROUP_LIMBS, LESSER((group + 1) * GROUP_LIMBS, count));
    state = joined(state, states[group]);
  }
}
