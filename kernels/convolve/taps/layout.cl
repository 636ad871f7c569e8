// Each kernel of a stack is followed by its sum and its fill value, and starts on a quad. As in
// src/ops/convolve/tap_stack.hpp.

#define SUM_OF_TAPS 0
#define FILL_OF_TAPS 1

FUNCTION Index pitch_of_taps(Index count) { return 4 * CEIL_DIV(count + 2, 4); }
