// One pass of a transform over a finite field, in place: Y_BITS levels from `low_bit` up, of rows of
// 2^row_bits elements.
//
// Each level splits a block, a polynomial modulo x^2n - t^2, into its remainders modulo x^n - t and x^n + t.
// Block b has the same t = T[b] at every level: the product of the roots of order 2^(j + 2) for the bits j of
// b. So no twiddles stand between passes, the order is never sorted, and a transform may stop early.
//
// The including file provides Roots, and forward_levels and inverse_levels for the lowest `levels` bits that
// a thread holds, in the block that all its values belong to.
// Takes: IS_INVERSE, REGISTER_BITS, X_BITS, Y_BITS.

FUNCTION int levels_in(int stage) { return LESSER(Y_BITS - stage * REGISTER_BITS, REGISTER_BITS); }

FUNCTION uint block_in(int stage, uint tile_block) {
  const int top = lowest_held_bit(stage) + REGISTER_BITS;
  return tile_block << (TILE_BITS - top) | thread_position(stage) >> top;
}

// Narrow rows of the tile meet memory in the first stage's order.
#define SPECTRUM_STAGE (X_BITS < 2 ? 0 : STAGES - 1)

FUNCTION void move_tile(Element* values, GLOBAL Element* tile, uint low_bit, int stage, bool is_store) {
  const uint position = thread_position(stage);
  GLOBAL Element* place = tile + ((Index)row_of(position) << low_bit) + column_of(position);
  const Index step = (Index)row_of(value_position(stage, 1)) << low_bit;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i, place += step) {
    if (is_store)
      *place = values[i];
    else
      values[i] = *place;
  }
}

#define FORWARD_STAGE(stage)                                                      \
  if (stage < STAGES) {                                                           \
    if (stage > 0) exchange(values, shared, stage - 1, stage);                    \
    forward_levels(values, levels_in(stage), block_in(stage, tile_block), roots); \
  }

#define INVERSE_STAGE(stage)                                                      \
  if (stage < STAGES) {                                                           \
    inverse_levels(values, levels_in(stage), block_in(stage, tile_block), roots); \
    if (stage > 0) exchange(values, shared, stage, stage - 1);                    \
  }

FUNCTION uint row_of_group(uint row_bits) { return group_index() >> (row_bits - TILE_BITS); }

FUNCTION void tree_pass(GLOBAL Element* rows, uint row_bits, uint low_bit, SHARED Part* shared, Roots roots) {
  const uint tile_block = low_bits(group_index(), row_bits - TILE_BITS) >> (low_bit - X_BITS);
  GLOBAL Element* const tile = rows + ((Index)(group_index() >> (low_bit - X_BITS)) << (low_bit + Y_BITS)) +
                               (low_bits(group_index(), low_bit - X_BITS) << X_BITS);
  Element values[VALUES];
  move_tile(values, tile, low_bit, IS_INVERSE ? SPECTRUM_STAGE : 0, false);
  if (IS_INVERSE) {
    if (SPECTRUM_STAGE != STAGES - 1) exchange(values, shared, 0, STAGES - 1);
    INVERSE_STAGE(3) INVERSE_STAGE(2) INVERSE_STAGE(1) INVERSE_STAGE(0)
  } else {
    FORWARD_STAGE(0)
    FORWARD_STAGE(1) FORWARD_STAGE(2) FORWARD_STAGE(3);
    if (SPECTRUM_STAGE != STAGES - 1) exchange(values, shared, STAGES - 1, 0);
  }
  // No store may pass another thread's load.
  if (SPECTRUM_STAGE != 0) synchronize_group_globally();
  move_tile(values, tile, low_bit, IS_INVERSE ? 0 : SPECTRUM_STAGE, true);
}
