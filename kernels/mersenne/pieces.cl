// One stage of LEVELS levels in device memory, which cuts rows that no group holds into pieces, or joins
// them.
// Takes: HAS_NARROW, IS_INVERSE, LEVELS.

#include "mersenne/parts/stages.cl"

#include "mersenne/parts/as_wide.cl"
#include "thread/block_dft.cl"
#include "mersenne/parts/as_narrow.cl"
#include "thread/block_dft.cl"

KERNEL faltung_mersenne_pieces(GLOBAL Wide* wide, GLOBAL Narrow* narrow,
                               GLOBAL const Wide* RESTRICT wide_roots,
                               GLOBAL const Narrow* RESTRICT narrow_roots, int odd, int row_bits,
                               int done_bits) {
  const int butterfly = group_index() * THREADS + thread_index();
  const int low = row_bits - done_bits - LEVELS, blocks = 1 << done_bits;
  const int first = (butterfly >> low << (low + LEVELS)) | (butterfly & ((1 << low) - 1));
  const int root = ((first >> row_bits) / odd << row_bits) + (butterfly >> low & (blocks - 1));

  WideValue v[8];
  Narrow u[8];
  read_points(v, LEVELS, wide + first, 1 << low, IS_INVERSE);
  if (HAS_NARROW) read_points(u, LEVELS, narrow + first, 1 << low, IS_INVERSE);
  if (IS_INVERSE) {
    join_block(v, LEVELS, wide_roots + root, blocks, true);
    if (HAS_NARROW) join_block(u, LEVELS, narrow_roots + root, blocks, true);
  } else {
    split_block(v, LEVELS, wide_roots + root, blocks, true);
    if (HAS_NARROW) split_block(u, LEVELS, narrow_roots + root, blocks, true);
  }
  write_points(v, LEVELS, wide + first, 1 << low, IS_INVERSE);
  if (HAS_NARROW) write_points(u, LEVELS, narrow + first, 1 << low, IS_INVERSE);
}
