// One pass of the fast Galois transform, in place: Y_BITS levels from `low_bit` up, of rows of 2^row_bits
// elements.
//
// The levels split blocks by the roots T[b] of exact/parts/ntt_tile.cl. Three of them are one product for
// each value and a DFT of eight points, whose roots are only rotations. Entry 8 b + j of the table is T[4
// b]^j.
// Takes: IS_INVERSE, REGISTER_BITS, X_BITS, Y_BITS.

#include "arith/galois.cl"
#include "group/exchange.cl"

typedef GLOBAL const Element* RESTRICT Roots;

FUNCTION void apply_twiddles(Element* values, int levels, uint block, Roots roots) {
  Roots own = roots + ((Index)block << (6 - levels));
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const int power = low_bits(i, levels);
    if (power != 0) values[i] = mul(values[i], own[(i >> levels << 3) + (power << (3 - levels))]);
  }
}

// (a, b) becomes a + T[block] b and a - T[block] b. A product with i only chooses which parts meet.
FUNCTION void forward_butterfly(Element* a, Element* b, int block) {
  const Element twiddled = (block & 2) != 0 ? times_eighth_root(*b) : *b;
  const Element other = (block & 1) != 0 ? swapped(twiddled) : twiddled;
  const Element sum = add(*a, other), difference = subtract(*a, other);
  *a = make_element((block & 1) != 0 ? difference.x : sum.x, sum.y);
  *b = make_element((block & 1) != 0 ? sum.x : difference.x, difference.y);
}

// (a, b) becomes a + b and T[block] (a - b).
FUNCTION void backward_butterfly(Element* a, Element* b, int block) {
  const Element difference =
      (block & 1) != 0 ? subtract(make_element(b->y, a->x), make_element(a->y, b->x)) : subtract(*a, *b);
  *a = add(*a, *b);
  *b = (block & 2) != 0 ? times_eighth_root(difference) : difference;
}

FUNCTION void level(Element* values, int bit, int levels) {
  if (bit >= levels) return;
  UNROLLED_FOR (int pair = 0; pair < VALUES / 2; ++pair) {
    Element* const a = values + pair + (pair >> bit << bit);
    const int block = low_bits(pair >> bit, levels - 1 - bit);
    if (IS_INVERSE)
      backward_butterfly(a, a + (1 << bit), block);
    else
      forward_butterfly(a, a + (1 << bit), block);
  }
}

FUNCTION void forward_levels(Element* values, int levels, uint block, Roots roots) {
  apply_twiddles(values, levels, block, roots);
  level(values, 2, levels);
  level(values, 1, levels);
  level(values, 0, levels);
}

// With its parts swapped, a value is i times its conjugate, so the same roots act as their inverses.
FUNCTION void inverse_levels(Element* values, int levels, uint block, Roots roots) {
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = swapped(values[i]);
  level(values, 0, levels);
  level(values, 1, levels);
  level(values, 2, levels);
  apply_twiddles(values, levels, block, roots);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = swapped(values[i]);
}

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

KERNEL faltung_field_galois_pass(GLOBAL Element* rows, uint row_bits, uint low_bit, Roots roots) {
  DECLARE_SHARED(Part, shared);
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
