// An unscaled power-of-two FFT of a tile in a group's registers. The spectrum stays in bit-reversed order,
// which a product does not mind. The including file provides Element and its arithmetic.
// Takes: REGISTER_BITS, TEAMS.

#include "group/exchange.cl"
#include "thread/fft_levels.cl"

// Levels and stages are spelled out, not looped over, so that their constants fold before anything is
// unrolled. That compiles several times faster.
FUNCTION void forward_step(Element* values, int stage, int held_bit, Roots roots) {
  const int bit = lowest_held_bit(stage) + held_bit;
  if (held_bit < REGISTER_BITS && bit >= BOTTOM_BIT && bit < TOP_BIT - stage * REGISTER_BITS) {
    forward_level(values, lowest_held_bit(stage), bit, thread_position(stage), roots);
  }
}

FUNCTION void inverse_step(Element* values, int stage, int held_bit, Roots roots) {
  const int bit = lowest_held_bit(stage) + held_bit;
  const int first = stage == STAGES - 1 ? BOTTOM_BIT : lowest_held_bit(stage + 1) + REGISTER_BITS;
  if (held_bit < REGISTER_BITS && bit >= first && bit < TOP_BIT) {
    inverse_level(values, lowest_held_bit(stage), bit, thread_position(stage), roots);
  }
}

#define FORWARD_STAGE(stage)                                   \
  if (stage < STAGES) {                                        \
    if (stage > 0) exchange(values, shared, stage - 1, stage); \
    forward_step(values, stage, 4, roots);                     \
    forward_step(values, stage, 3, roots);                     \
    forward_step(values, stage, 2, roots);                     \
    forward_step(values, stage, 1, roots);                     \
    forward_step(values, stage, 0, roots);                     \
  }

#define INVERSE_STAGE(stage)                                   \
  if (stage < STAGES) {                                        \
    inverse_step(values, stage, 0, roots);                     \
    inverse_step(values, stage, 1, roots);                     \
    inverse_step(values, stage, 2, roots);                     \
    inverse_step(values, stage, 3, roots);                     \
    inverse_step(values, stage, 4, roots);                     \
    if (stage > 0) exchange(values, shared, stage, stage - 1); \
  }

FUNCTION void start_in_turn(Element* values) {
  if (!STAGGERS_START) return;
  if (thread_index() >= THREADS / 2) wait_at_gate(TEAMS, THREADS);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i)
    values[i] = make_element(held_back(values[i].x), held_back(values[i].y));
}

FUNCTION void forward_fft(Element* values, SHARED Part* shared, Roots roots) {
  start_in_turn(values);
  FORWARD_STAGE(0) FORWARD_STAGE(1) FORWARD_STAGE(2) FORWARD_STAGE(3)
}

FUNCTION void inverse_fft(Element* values, SHARED Part* shared, Roots roots) {
  INVERSE_STAGE(3) INVERSE_STAGE(2) INVERSE_STAGE(1) INVERSE_STAGE(0)
}
