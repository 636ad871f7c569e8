// A stage of the tree transform in shared memory, in place, for one field.

#include "thread/block_dft.cl"

FUNCTION void load_points(VALUE* v, SHARED const POINT* tile, int butterfly, int stage, bool is_reduced) {
  const int first = first_position(butterfly, stage);
  UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << stage_bits(stage))
      v[j] = as_value(tile[swizzled(first, j << stride_bits(stage))], is_reduced);
  }
}

FUNCTION void store_points(const VALUE* v, SHARED POINT* tile, int butterfly, int stage, bool is_reduced) {
  const int first = first_position(butterfly, stage);
  UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << stage_bits(stage))
      tile[swizzled(first, j << stride_bits(stage))] = as_point(v[j], is_reduced);
  }
}

// `roots` are those of the butterfly's block. The root of the whole tree is 1, so its stage has no twiddles.
FUNCTION void run_stage(SHARED POINT* tile, GLOBAL const POINT* roots, int step, int butterfly, int stage,
                        bool has_twiddles, bool is_inverse) {
  VALUE v[8];
  load_points(v, tile, butterfly, stage, is_inverse || !has_twiddles);
  if (is_inverse) {
    join_block(v, stage_bits(stage), roots, step, has_twiddles);
  } else {
    split_block(v, stage_bits(stage), roots, step, has_twiddles);
  }
  store_points(v, tile, butterfly, stage, is_inverse);
}
