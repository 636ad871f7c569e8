// The ends and the middle of a row's round trip, for one field.

#include "mersenne/parts/tile_stage.cl"

FUNCTION void enter_row(SHARED POINT* tile, GLOBAL const POINT* row, GLOBAL const POINT* roots,
                        int butterfly) {
  VALUE v[8];
  read_points(v, stage_bits(0), row + stored_at(butterfly), 1 << stride_bits(0), false);
  split_block(v, stage_bits(0), roots, PIECES, true);
  store_points(v, tile, butterfly, 0, false);
}

FUNCTION void leave_row(SHARED const POINT* tile, GLOBAL POINT* row, GLOBAL const POINT* roots,
                        int butterfly) {
  VALUE v[8];
  load_points(v, tile, butterfly, 0, true);
  join_block(v, stage_bits(0), roots, PIECES, true);
  write_points(v, stage_bits(0), row + stored_at(butterfly), 1 << stride_bits(0), true);
}

FUNCTION void turn_row(SHARED POINT* tile, GLOBAL POINT* held, GLOBAL const POINT* roots, int butterfly,
                       int operation) {
  VALUE v[8];
  load_points(v, tile, butterfly, STAGES - 1, false);
  split_block(v, 3, roots, PIECES * POINTS / 8, true);
  if (operation == HOLD) write_points(v, 3, held + butterfly, POINTS / 8, true);
  if (operation == MULTIPLY) {
    UNROLLED_FOR (int j = 0; j < 8; ++j)
      v[j] = tidied(product(v[j], opened(held[butterfly + j * POINTS / 8], true)));
  } else {
    UNROLLED_FOR (int j = 0; j < 8; ++j) v[j] = tidied(squared(v[j]));
  }
  join_block(v, 3, roots, PIECES * POINTS / 8, true);
  store_points(v, tile, butterfly, STAGES - 1, true);
}
