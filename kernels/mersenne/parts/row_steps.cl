// The ends and the middle of a row's round trip, for one field.
// Takes: PIECES.

#include "mersenne/parts/tile_stage.cl"

FUNCTION void first_row_stage(SHARED POINT* tile, GLOBAL const POINT* row, GLOBAL const POINT* roots,
                              int butterfly) {
  VALUE v[8];
  UNROLLED_FOR (int j = 0; j < 1 << stage_bits(0); ++j)
    v[j] = as_value(load_once(row + stored_at(row, butterfly) + (j << stride_bits(0))), LAZY);
  split_block(v, stage_bits(0), roots, PIECES, true);
  store_points(v, tile, butterfly, 0, LAZY);
}

FUNCTION void last_row_stage(SHARED const POINT* tile, GLOBAL POINT* row, GLOBAL const POINT* roots,
                             int butterfly) {
  VALUE v[8];
  load_points(v, tile, butterfly, 0, REDUCED);
  join_block(v, stage_bits(0), roots, PIECES, true);
  write_points(v, stage_bits(0), row + stored_at(row, butterfly), 1 << stride_bits(0), REDUCED);
}

FUNCTION void multiply_row(SHARED POINT* tile, GLOBAL POINT* held, GLOBAL const POINT* roots, int butterfly,
                           int operation) {
  VALUE v[8];
  load_points(v, tile, butterfly, STAGES - 1, LAZY);
  split_block(v, 3, roots, PIECES * POINTS / 8, true);
  if (operation == HOLD) write_points(v, 3, held + butterfly, POINTS / 8, REDUCED);
  if (operation == MULTIPLY) {
    UNROLLED_FOR (int j = 0; j < 8; ++j)
      v[j] = reduced(product(v[j], as_value(held[butterfly + j * POINTS / 8], REDUCED)));
  } else {
    UNROLLED_FOR (int j = 0; j < 8; ++j) v[j] = reduced(squared(v[j]));
  }
  join_block(v, 3, roots, PIECES * POINTS / 8, true);
  store_points(v, tile, butterfly, STAGES - 1, REDUCED);
}
