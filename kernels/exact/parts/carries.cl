// What a run of limbs does to the carry.
#define STOPS 0
#define STARTS 1
#define PASSES 2

// A group of exact/combine.cl has a thread for each of its limbs, and one for the limb below them.
#define GROUP_LIMBS (THREADS - 1)

FUNCTION uint joined(uint lower, uint upper) { return upper == PASSES ? lower : upper; }

// What the runs of the threads below `end` do together. Runs that pass a carry on are rare.
FUNCTION uint joined_below(SHARED const uint* states, uint end) {
  uint state = PASSES;
  for (; end > 0 && state == PASSES; --end) state = states[end - 1];
  return state;
}
