// How a tile of 2^Y_BITS x 2^X_BITS elements is dealt out to a group's registers for a power-of-two transform
// along x, y or both. A point's position is y << X_BITS | x. Its transformed bits are taken in stages of
// REGISTER_BITS, with one exchange through shared memory between stages. A stage may span the two axes. The
// including file provides Element, a pair of Parts.
//
// A group may hold several SEGMENTS, each such a tile, whose number stands above a position's bits. They
// follow one another along y if that is transformed, and else along x. See group/segments.cl.
// Takes: REGISTER_BITS, SEGMENTS, SPLIT_EXCHANGE, TEAMS, TRANSFORM_X, TRANSFORM_Y, TWISTED, X_BITS, Y_BITS.

#define VALUES (1 << REGISTER_BITS)
#define TILE_BITS (X_BITS + Y_BITS)

FUNCTION uint low_bits(uint value, int count) { return value & ((1U << count) - 1); }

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

#define SEGMENTS_ACROSS (TRANSFORM_Y ? 1 : SEGMENTS)
#define TILE_ROWS (SEGMENTS / SEGMENTS_ACROSS << Y_BITS)
#define TILE_COLUMNS (SEGMENTS_ACROSS << X_BITS)
#define TILE_POINTS (SEGMENTS << TILE_BITS)

// Without segments, a forward transform takes the twist of group/segments.cl into its own twiddles.
#define FOLDS_TWIST (TWISTED && SEGMENTS == 1)

FUNCTION int row_of(uint position) {
  return (SEGMENTS_ACROSS > 1 ? low_bits(position, TILE_BITS) : position) >> X_BITS;
}

FUNCTION int column_of(uint position) {
  return low_bits(position, X_BITS) + (SEGMENTS_ACROSS > 1 ? position >> TILE_BITS << X_BITS : 0);
}

// In stage 0 a thread's values are a lattice, row by row, with these distances between rows and columns.
#define LATTICE_COLUMNS (1 << LESSER(GREATER(X_BITS - lowest_held_bit(0), 0), REGISTER_BITS))
#define LATTICE_Y_STEP row_of(value_position(0, LATTICE_COLUMNS))
#define LATTICE_X_STEP column_of(value_position(0, 1))

// One slot of padding after each VALUES avoids bank conflicts in every stage.
FUNCTION uint padded(uint position) { return position + (position >> REGISTER_BITS); }

// A thread's slots in one stage. No other thread touches them from the exchange that begins the stage to the
// one that ends it. Call this outside loops, or NVIDIA's OpenCL leaves some rolled and the values in memory.
#define SLOT_PARTS (SPLIT_EXCHANGE ? 1 : 2)
FUNCTION SHARED Part* own_slots(SHARED Part* shared, int stage) {
  return shared + SLOT_PARTS * padded(thread_position(stage));
}

FUNCTION int slot_of(int stage, int value) { return SLOT_PARTS * padded(value_position(stage, value)); }

// After the first stage, the threads that trade values may all be of one warp.
FUNCTION void synchronize_exchange(int from, int to) {
  if (LESSER(from, to) > 0 && 1 << lowest_held_bit(LESSER(from, to)) <= WARP) {
    synchronize_warp();
  } else {
    synchronize_group();
  }
}

// Threads in step leave the arithmetic units idle during an exchange, and shared memory during a stage. So
// the TEAMS of a group take their values in turn, and each then computes while the next one reads.
#define TEAM_THREADS (THREADS / TEAMS)

// A group that has its unit to itself also starts in turn: the later teams as the others begin to write.
// Without an exchange, none would come to their gate.
#define STAGGERS_START (TEAMS > 2 && RESIDENT_GROUPS == 1 && !SPLIT_EXCHANGE && STAGES > 1)

FUNCTION void receive_in_turn(Element* values, SHARED const Part* received, int from, int to) {
  const bool takes_turns = TEAMS > 1 && LESSER(from, to) == 0;
  const uint team = thread_index() / TEAM_THREADS;
  if (takes_turns && team > 0) wait_at_gate(TEAMS == 2 ? 1 : team, 2 * TEAM_THREADS);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = *(SHARED const Element*)(received + slot_of(to, i));
  if (takes_turns && team + 1 < TEAMS) wait_at_gate(TEAMS == 2 ? 1 : team + 1, 2 * TEAM_THREADS);
}

// SPLIT_EXCHANGE passes the two parts in turn, which halves the shared memory for two more barriers.
FUNCTION void exchange(Element* values, SHARED Part* shared, int from, int to) {
  SHARED Part* const sent = own_slots(shared, from);
  SHARED const Part* const received = own_slots(shared, to);
  if (SPLIT_EXCHANGE) {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) sent[slot_of(from, i)] = values[i].x;
    synchronize_exchange(from, to);
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i].x = received[slot_of(to, i)];
    synchronize_exchange(from, to);
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) sent[slot_of(from, i)] = values[i].y;
    synchronize_exchange(from, to);
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i].y = received[slot_of(to, i)];
  } else {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
      *(SHARED Element*)(sent + slot_of(from, i)) = values[i];
      if (STAGGERS_START && i == 0 && from == 0 && thread_index() < THREADS / 2) wait_at_gate(TEAMS, THREADS);
    }
    synchronize_exchange(from, to);
    receive_in_turn(values, received, from, to);
  }
}
