// A stage of the tree transform in shared memory, in place, for one field.

#include "thread/block_dft.cl"

FUNCTION void load_points(VALUE* v, SHARED const POINT* tile, int butterfly, int stage, bool is_tidy) {
  const int first = first_position(butterfly, stage);
  UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << stage_bits(stage)) v[j] = opened(tile[banked(first, j << stride_bits(stage))], is_tidy);
  }
}

FUNCTION void store_points(const VALUE* v, SHARED POINT* tile, int butterfly, int stage, bool is_tidy) {
  const int first = first_position(butterfly, stage);
  UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << stage_bits(stage)) tile[banked(first, j << stride_bits(stage))] = closed(v[j], is_tidy);
  }
}

// `roots` are those of the butterfly's block. The root of the whole tree is 1, so its stage has no twist.
FUNCTION void run_stage(SHARED POINT* tile, GLOBAL const POINT* roots, int step, int butterfly, int stage,
                        bool is_twisted, bool is_inverse) {
  VALUE v[8];
  load_points(v, tile, butterfly, stage, is_inverse || !is_twisted);
  if (is_inverse) {
    join_block(v, stage_bits(stage), roots, step, is_twisted);
  } else {
    split_block(v, stage_bits(stage), roots, step, is_twisted);
  }
  store_points(v, tile, butterfly, stage, is_inverse);
}
