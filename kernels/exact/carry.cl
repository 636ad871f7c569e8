// Adds to each limb what the one below it left over, with all carries, in three launches: within each group's
// limbs, then among the groups, and then into each group that receives one.

#define WITHIN_GROUPS 0
#define AMONG_GROUPS 1
#define INTO_GROUPS 2

// What a run of limbs does to the carry.
#define STOPS 0
#define STARTS 1
#define PASSES 2

FUNCTION uint joined(uint lower, uint upper) { return upper == PASSES ? lower : upper; }

// What the runs of the threads below this one do together. Runs that pass a carry on are rare.
FUNCTION uint joined_below(SHARED uint* shared, uint own) {
  shared[thread_index()] = own;
  synchronize_group();
  uint state = PASSES;
  for (uint thread = thread_index(); thread > 0 && state == PASSES; --thread) state = shared[thread - 1];
  return state;
}

KERNEL faltung_exact_carry(int step, GLOBAL ulong* all_limbs, Index offset, uint count,
                           GLOBAL const ulong* RESTRICT extra, GLOBAL uchar* states) {
  DECLARE_SHARED(uint, shared);
  GLOBAL ulong* const limbs = all_limbs + offset;
  const uint index = group_index() * THREADS + thread_index();
  const uint groups = CEIL_DIV(count, THREADS);
  const uint share = CEIL_DIV(groups, THREADS);
  const uint end = LESSER((index + 1) * share, groups);

  ulong sum = 0;
  uint own = PASSES;
  if (step == WITHIN_GROUPS && index < count) {
    const ulong added = index == 0 ? 0 : extra[index - 1];
    sum = limbs[index] + added;
    own = sum < added ? STARTS : sum == ~0UL ? PASSES : STOPS;
  } else if (step == AMONG_GROUPS) {
    for (uint group = index * share; group < end; ++group) own = joined(own, states[group]);
  }
  uint state = joined_below(shared, own);

  if (step == WITHIN_GROUPS) {
    if (index < count) limbs[index] = sum + (state == STARTS);
    if (thread_index() == THREADS - 1) states[group_index()] = joined(state, own);
  } else if (step == AMONG_GROUPS) {
    for (uint group = index * share; group < end; ++group) {
      const uint next = joined(state, states[group]);
      states[group] = state;
      state = next;
    }
  } else if (index < groups && states[index] == STARTS) {
    for (uint limb = index * THREADS; limb < LESSER((index + 1) * THREADS, count) && ++limbs[limb] == 0;)
      ++limb;
  }
}
