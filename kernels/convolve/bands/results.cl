// Makes a pair's outputs from the layers' sums, the listed samples and the marks.
// Takes: INTERPOLATE, MOST_LISTED, OUTPUT_HOLDS_SUMS, PATCH_ROWS, RULE.

// What was done for the pair.
typedef struct {
  bool has_missing;
  int kinds, parts;
  GLOBAL const uint* marks;
} Work;

// Whether flushing took too much for the L2 bound. Each part has met the samples once.
FUNCTION bool is_spoiled(const Work* work, SHARED const Descent* descent) {
  return descent->removed > (float)(descent->first_squares / work->parts) + descent->other_squares;
}

// Sums that were made here have not passed through the store, which only plain ones in the output can skip.
FUNCTION bool awaits_store(SHARED const State* state) {
  return (!OUTPUT_HOLDS_SUMS || RULE != RULE_PLAIN) && state->is_recomputed;
}

// One tile's column of outputs from (z, y, x) down. Returns a bit for each that must be summed directly.
FUNCTION uint finish_patch(bool second, const Work* work, SHARED const State* state,
                           SHARED const Listed* sorted, Scratch scratch, Destination arrays,
                           GLOBAL const Real* RESTRICT taps, const Frame* frame,
                           SHARED const Criteria* criteria, int z, int y, int x) {
  const Corner corner = tile_corner(state, second);
  const int rows = min(outputs_from(&frame->y, corner.y) - y, PATCH_ROWS);
  if (z >= outputs_from(&frame->z, corner.z) || rows <= 0 || x >= outputs_from(&frame->x, corner.x)) return 0;
  const uint wanted = ~0U >> (32 - rows);
  const uint key = key_at(z, y, x);
  const uint words = words_of_marks(frame, state);
  const uint gaps = work->kinds == 0 ? 0 : marks_down(work->marks, key, second) ^ (INTERPOLATE ? ~0U : 0);
  uint doubtful =
      work->kinds > INFINITY_MARKS ? marks_down(work->marks + INFINITY_MARKS * words, key, second) : 0;
  if (is_spoiled(work, state->descents + second)) doubtful = ~0U;
  uint zeros = 0;  // Windows of zeros and NaN alone, whose result is zero unless their weight is.
  if (INTERPOLATE && work->kinds > 0) {
    zeros = ~marks_down(work->marks + NONZERO_MARKS * words, key, second);
    doubtful |= ~(marks_down(work->marks + BRIGHT_MARKS * words, key, second) | zeros);
  }

  Real sums[PATCH_ROWS];
  UNROLLED_FOR (int i = 0; i < PATCH_ROWS; ++i) sums[i] = 0;
  const bool has_products =
      add_products(sums, sorted + second * MOST_LISTED, state->descents[second].kept, taps, frame, z, y, x);
  const bool is_changed = has_products || work->has_missing || !state->has_sums || awaits_store(state);
  if (is_changed && state->has_sums)
    add_column(sums, sums_of(second, state, scratch, arrays.output, frame), z, y, x, rows);
  if (INTERPOLATE && work->has_missing) {
    Real missing[PATCH_ROWS];
    UNROLLED_FOR (int i = 0; i < PATCH_ROWS; ++i) missing[i] = 0;
    add_column(missing, in_scratch(scratch.missing, second, frame), z, y, x, rows);
    UNROLLED_FOR (int i = 0; i < PATCH_ROWS; ++i) {
      const Real factor = rescaling(criteria, missing[i], state->descents[second].trust);
      sums[i] *= factor;
      const bool has_weight = criteria->taps_are_strict ||
                              fabs(criteria->tap_sum - missing[i]) > criteria->trusted * criteria->norm;
      if (factor == 0 && !(has_weight && zeros >> i & 1)) doubtful |= 1U << i;
    }
  }

  const uint stored = wanted & (is_changed ? ~0U : gaps);
  Destination next = moved(destination_of(arrays, frame, corner), frame, z, y, x);
  UNROLLED_FOR (int i = 0; i < PATCH_ROWS; ++i, next = moved(next, frame, 0, 1, 0))
    store(gaps >> i & 1 ? (Real)NAN : sums[i], next, frame, stored >> i & 1);
  return wanted & doubtful & ~gaps;
}

FUNCTION void finish_pair(const Work* work, SHARED const State* state, SHARED const Listed* sorted,
                          Scratch scratch, Destination arrays, GLOBAL const Real* RESTRICT taps,
                          GLOBAL Worklist* resums, const Frame* frame, const TileGrid* resum_grid,
                          SHARED const Criteria* criteria) {
  const uint bands = CEIL_DIV(rows_out(frame, state), PATCH_ROWS);
  const uint lines = planes_out(frame, state) * bands;
  const bool is_idle =
      OUTPUT_HOLDS_SUMS && !awaits_store(state) && state->has_sums && !work->has_missing && work->kinds == 0;
  const uint end =
      is_idle && state->descents[1].kept == 0 && !is_spoiled(work, state->descents + 1) ? lines : 2 * lines;
  const uint begin =
      is_idle && state->descents[0].kept == 0 && !is_spoiled(work, state->descents) ? lines : 0;
  PRIVATE_FOR (uint start = begin * frame->x.step; start < end * frame->x.step; start += THREADS) {
    const uint line = (start + thread_index()) / (uint)frame->x.step;
    const int x = start + thread_index() - line * frame->x.step;
    const bool second = line >= lines;
    const int z = (second ? line - lines : line) / bands;
    const int y = ((second ? line - lines : line) - z * bands) * PATCH_ROWS;
    const uint doubtful =
        finish_patch(second, work, state, sorted, scratch, arrays, taps, frame, criteria, z, y, x);
    if (doubtful != 0) ask_for_resum(resums, resum_grid, tile_corner(state, second), z, y, x, doubtful);
  }
}
