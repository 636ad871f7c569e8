// Takes a row of the spectrum, or one of its PIECES, through the rest of the transform, a product and back.
// Takes: COLUMNS, HAS_NARROW, LEVELS, ODD, PIECES.

#include "mersenne/parts/stages.cl"

#define POINTS (1 << LEVELS)
#define SQUARE 0
#define HOLD 1
#define MULTIPLY 2

// As `store_column` of mersenne/parts/columns.cl leaves them.
FUNCTION int stored_at(GLOBAL const Wide* row, int word) {
  return (word & -2 * COLUMNS) | (word & 1) * COLUMNS | (word & (2 * COLUMNS - 1)) >> 1;
}
FUNCTION int stored_at(GLOBAL const Narrow* row, int word) { return word; }

#include "mersenne/parts/as_wide.cl"
#include "mersenne/parts/row_steps.cl"
#include "mersenne/parts/as_narrow.cl"
#include "mersenne/parts/row_steps.cl"

// The last two stages exchange their points among eight neighbouring threads.
FUNCTION void synchronize_after(int stage, int next) {
  if (WARP >= 8 && stage + next == 2 * STAGES - 3 && LESSER(stage, next) > 0)
    synchronize_warp();
  else
    synchronize_group();
}

FUNCTION void run_row_stage(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile, GLOBAL const Wide* wide_roots,
                            GLOBAL const Narrow* narrow_roots, int piece, int thread, int stage,
                            bool is_inverse) {
  FOR_EACH(butterfly, POINTS / 8) {
    const int block = (piece << bits_before(stage)) + block_of(butterfly, stage),
              step = PIECES << bits_before(stage);
    run_stage(wide_tile, wide_roots + block, step, butterfly, stage, true, is_inverse);
    if (HAS_NARROW) run_stage(narrow_tile, narrow_roots + block, step, butterfly, stage, true, is_inverse);
  }
  synchronize_after(stage, is_inverse ? stage - 1 : stage + 1);
}

KERNEL faltung_mersenne_rows(GLOBAL Wide* wide, GLOBAL Narrow* narrow, GLOBAL const Wide* wide_roots,
                             GLOBAL const Narrow* narrow_roots, GLOBAL Wide* wide_held,
                             GLOBAL Narrow* narrow_held, int operation) {
  DECLARE_TILES(POINTS);
  int thread = thread_index();
  const int piece = group_index() % PIECES;
  const uint start = group_index() * POINTS, first_root = group_index() / (ODD * PIECES) * (PIECES * POINTS);
  wide_roots += first_root;
  narrow_roots += first_root;

  await_earlier_kernel();
  FOR_EACH(butterfly, POINTS >> stage_bits(0)) {
    first_row_stage(wide_tile, wide + start, wide_roots + piece, butterfly);
    if (HAS_NARROW) first_row_stage(narrow_tile, narrow + start, narrow_roots + piece, butterfly);
  }
  synchronize_group();
  UNROLLED_FOR (int stage = 1; stage < STAGES - 1; ++stage)
    run_row_stage(wide_tile, narrow_tile, wide_roots, narrow_roots, piece, thread, stage, false);
  FOR_EACH(butterfly, POINTS / 8) {
    const int block = piece * POINTS / 8 + butterfly;
    multiply_row(wide_tile, wide_held + start, wide_roots + block, butterfly, operation);
    if (HAS_NARROW)
      multiply_row(narrow_tile, narrow_held + start, narrow_roots + block, butterfly, operation);
  }
  MAY_LEAVE_IF(operation == HOLD);
  synchronize_after(STAGES - 1, STAGES - 2);
  // Addresses that were kept for the way back would overflow the registers.
  thread = opaque((uint)thread) % THREADS;
  UNROLLED_FOR (int stage = STAGES - 2; stage > 0; --stage)
    run_row_stage(wide_tile, narrow_tile, wide_roots, narrow_roots, piece, thread, stage, true);
  FOR_EACH(butterfly, POINTS >> stage_bits(0)) {
    last_row_stage(wide_tile, wide + start, wide_roots + piece, butterfly);
    if (HAS_NARROW) last_row_stage(narrow_tile, narrow + start, narrow_roots + piece, butterfly);
  }
}
