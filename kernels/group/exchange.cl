// How a tile of 2^Y_BITS x 2^X_BITS elements is dealt out to a group's registers for a power-of-two transform
// along x, y or both. A point's position is y << X_BITS | x. Its transformed bits are taken in stages of
// REGISTER_BITS, with one exchange through shared memory between stages. A stage may span the two axes. The
// including file provides Element, a pair of Parts.
//
// A group may hold several SEGMENTS, each such a tile, whose number stands above a position's bits. They
// follow one another along y if that is transformed, and else along x. See group/segments.cl.
// Takes: REGISTER_BITS, SEGMENTS, SPLIT_EXCHANGE, TRANSFORM_X, TRANSFORM_Y, X_BITS, Y_BITS.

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

// SPLIT_EXCHANGE passes the two parts in turn, which halves the shared memory for two more barriers.
FUNCTION void exchange(Element* values, SHARED Part* shared, int from, int to) {
  SHARED Part* const sent = own_slots(shared, from);
  SHARED const Part* const received = own_slots(shared, to);
  if (SPLIT_EXCHANGE) {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) sent[slot_of(from, i)] = values[i].x;
    synchronize_group();
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i].x = received[slot_of(to, i)];
    synchronize_group();
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) sent[slot_of(from, i)] = values[i].y;
    synchronize_group();
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i].y = received[slot_of(to, i)];
  } else {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) *(SHARED Element*)(sent + slot_of(from, i)) = values[i];
    synchronize_group();
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = *(SHARED const Element*)(received + slot_of(to, i));
  }
}
