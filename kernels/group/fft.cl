// An unscaled power-of-two FFT of a tile of 2^Y_BITS x 2^X_BITS elements, held in a group's registers, along x,
// y or both. The transformed bits of the position are taken in stages of REGISTER_BITS, with one exchange through
// shared memory between stages. A stage may span the two axes. The spectrum stays in bit-reversed order, which a
// product does not mind. The including file provides Element and its arithmetic.

#include "thread/fft_levels.cl"

#define BOTTOM_BIT (TRANSFORM_X ? 0 : X_BITS)
#define TOP_BIT (TRANSFORM_Y ? TILE_BITS : X_BITS)
#define STAGES GREATER(CEIL_DIV(TOP_BIT - BOTTOM_BIT, REGISTER_BITS), 1)

// Stage 0 is where samples enter and leave; the spectrum is in the last.
FUNCTION int lowest_held_bit(int stage) {
  return LESSER(GREATER(TOP_BIT - (stage + 1) * REGISTER_BITS, BOTTOM_BIT), TILE_BITS - REGISTER_BITS);
}

// A value's position is the sum of its thread's and its own.
FUNCTION uint thread_position(int stage) {
  const int low = lowest_held_bit(stage);
  return thread_index() >> low << (low + REGISTER_BITS) | low_bits(thread_index(), low);
}

FUNCTION uint value_position(int stage, uint value) { return value << lowest_held_bit(stage); }

FUNCTION int row_of(uint position) { return position >> X_BITS; }
FUNCTION int column_of(uint position) { return low_bits(position, X_BITS); }

// In stage 0 a thread's values are a lattice, row by row, with these distances between rows and columns.
#define LATTICE_COLUMNS (1 << LESSER(GREATER(X_BITS - lowest_held_bit(0), 0), REGISTER_BITS))
#define LATTICE_Y_STEP row_of(value_position(0, LATTICE_COLUMNS))
#define LATTICE_X_STEP column_of(value_position(0, 1))

// One slot of padding after each VALUES avoids bank conflicts in every stage.
FUNCTION uint padded(uint position) { return position + (position >> REGISTER_BITS); }

// A thread's slots in one stage. No other thread touches them from the exchange that begins the stage to the one
// that ends it. Call this outside loops: with it inside, NVIDIA's OpenCL leaves some rolled and the values in memory.
#define SLOT_PARTS (SPLIT_EXCHANGE ? 1 : 2)
FUNCTION SHARED Part* own_slots(SHARED Part* shared, int stage) {
  return shared + SLOT_PARTS * padded(thread_position(stage));
}

FUNCTION int slot_of(int stage, int value) { return SLOT_PARTS * padded(value_position(stage, value)); }

// SPLIT_EXCHANGE passes the two parts in turn, which halves the shared memory for two more barriers.
FUNCTION void exchange(Element* values, SHARED Part* shared, int from, int to) {
  SHARED Part* const sent = own_slots(shared, from);
  SHARED const Part* const received = own_slots(shared, to);
  if (SPLIT_EXCHANGE) {
    UNROLL for (int i = 0; i < VALUES; ++i) sent[slot_of(from, i)] = values[i].x;
    synchronize_group();
    UNROLL for (int i = 0; i < VALUES; ++i) values[i].x = received[slot_of(to, i)];
    synchronize_group();
    UNROLL for (int i = 0; i < VALUES; ++i) sent[slot_of(from, i)] = values[i].y;
    synchronize_group();
    UNROLL for (int i = 0; i < VALUES; ++i) values[i].y = received[slot_of(to, i)];
  } else {
    UNROLL for (int i = 0; i < VALUES; ++i) *(SHARED Element*)(sent + slot_of(from, i)) = values[i];
    synchronize_group();
    UNROLL for (int i = 0; i < VALUES; ++i) values[i] = *(SHARED const Element*)(received + slot_of(to, i));
  }
}

// Levels and stages are spelled out, not looped over, so that their constants fold before anything is unrolled.
// That compiles several times faster.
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

#define FORWARD_STAGE(stage)                                    \
  if (stage < STAGES) {                                         \
    if (stage > 0) exchange(values, shared, stage - 1, stage);  \
    forward_step(values, stage, 4, roots);                      \
    forward_step(values, stage, 3, roots);                      \
    forward_step(values, stage, 2, roots);                      \
    forward_step(values, stage, 1, roots);                      \
    forward_step(values, stage, 0, roots);                      \
  }

#define INVERSE_STAGE(stage)                                    \
  if (stage < STAGES) {                                         \
    inverse_step(values, stage, 0, roots);                      \
    inverse_step(values, stage, 1, roots);                      \
    inverse_step(values, stage, 2, roots);                      \
    inverse_step(values, stage, 3, roots);                      \
    inverse_step(values, stage, 4, roots);                      \
    if (stage > 0) exchange(values, shared, stage, stage - 1);  \
  }

FUNCTION void forward_fft(Element* values, SHARED Part* shared, Roots roots) {
  FORWARD_STAGE(0) FORWARD_STAGE(1) FORWARD_STAGE(2) FORWARD_STAGE(3)
}

FUNCTION void inverse_fft(Element* values, SHARED Part* shared, Roots roots) {
  INVERSE_STAGE(3) INVERSE_STAGE(2) INVERSE_STAGE(1) INVERSE_STAGE(0)
}
