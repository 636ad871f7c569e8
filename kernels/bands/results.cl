// Makes a pair's outputs from the layers' sums, the listed samples and the marks.

// What was done for the pair.
typedef struct {
  bool is_recomputed;  // Otherwise the output holds the sums, with zeros for the samples that are not finite.
  bool has_sums, has_missing;
  int kinds;
  GLOBAL const uint* marks;
} Work;

// Divides a sum by its weight. Returns false where that would amplify its rounding past the tolerance.
FUNCTION bool interpolate(Real* sum, Real missing, float trust, const Layout* layout, Real tap_sum) {
  if (missing == 0) return true;
  const Real weight = tap_sum - missing;
  *sum *= tap_sum / weight;
  return fabs(weight) >= fmax((Real)layout->least_weight, 2 * trust * fabs(tap_sum));
}

// One tile's column of outputs from (z, y, x) down. Returns a bit for each that must be summed directly.
FUNCTION uint finish_patch(bool second, const Work* work, SHARED const State* state, SHARED const Listed* sorted,
                           Scratch scratch, GLOBAL Output* output, GLOBAL const Real* RESTRICT taps, const Frame* frame,
                           const Layout* layout, Real tap_sum, int z, int y, int x) {
  const Corner corner = tile_corner(state, second);
  const int rows = outputs_from(&frame->y, corner.y) - y;
  if (z >= outputs_from(&frame->z, corner.z) || x >= outputs_from(&frame->x, corner.x)) return 0;
  GLOBAL Output* const first = output + output_offset(frame, corner) + z * frame->z.output_stride +
                               y * frame->y.output_stride + x * frame->x.output_stride;
  const int place = 2 * ((z * frame->y.step + y) * frame->x.step + x) + second;
  Real sums[PATCH_ROWS];
  Real missing[PATCH_ROWS];
  uint gaps = 0;
  uint doubtful = 0;
  UNROLL for (int i = 0; i < PATCH_ROWS; ++i) {
    sums[i] = missing[i] = 0;
    if (i >= rows) continue;
    if (work->has_sums) sums[i] = ((GLOBAL const Real*)scratch.sums)[place + 2 * i * frame->x.step];
    if (INTERPOLATE && work->has_missing) missing[i] = ((GLOBAL const Real*)scratch.missing)[place + 2 * i * frame->x.step];
    if (INTERPOLATE && OUTPUT_IS_REAL && !work->is_recomputed) sums[i] = first[i * frame->y.output_stride];
    if (work->kinds > 0) gaps |= (is_marked(work->marks, key_at(z, y + i, x), second) != INTERPOLATE) << i;
    if (work->kinds > 1) doubtful |= is_marked(work->marks + words_of_marks(frame, state), key_at(z, y + i, x), second) << i;
  }
  add_products(sums, sorted + second * MOST_LISTED, min(state->descents[second].listed, (uint)MOST_LISTED), taps, frame, z, y, x);

  Trust judged;
  judged.bits = state->claimed.trust;
  const float trust = work->is_recomputed ? state->descents[second].trust : judged.value;
  UNROLL for (int i = 0; i < PATCH_ROWS; ++i) {
    if (i >= rows) continue;
    const bool is_gap = gaps >> i & 1;
    if (INTERPOLATE && !interpolate(sums + i, missing[i], trust, layout, tap_sum)) doubtful |= 1U << i;
    if (work->is_recomputed || is_gap || missing[i] != 0) first[i * frame->y.output_stride] = to_output(is_gap ? (Real)NAN : sums[i]);
  }
  return doubtful & ~gaps;
}

// The tiles of entry/resum.cl are 2^RESUM_Y_BITS x 2^RESUM_X_BITS.
FUNCTION void ask_for_resum(GLOBAL Worklist* list, const TileGrid* grid, Corner corner, int z, int y, int x, uint rows) {
  const uint top = (corner.y + y + 31 - clz(rows & -rows)) >> RESUM_Y_BITS;
  const uint bottom = (corner.y + y + 31 - clz(rows)) >> RESUM_Y_BITS;
  PRIVATE_LOOP for (uint row = top; row <= bottom; ++row) {
    enlist(list, (uint)corner.item * tiles_in(grid) + tile_number(grid, corner.z + z, row, (corner.x + x) >> RESUM_X_BITS), 1, 0);
  }
}

FUNCTION void finish_pair(const Work* work, SHARED const State* state, SHARED const Listed* sorted, Scratch scratch,
                          GLOBAL Output* output, GLOBAL const Real* RESTRICT taps, GLOBAL Worklist* resums,
                          const Frame* frame, const TileGrid* resum_grid, const Layout* layout, Real tap_sum) {
  const uint bands = CEIL_DIV(rows_out(frame, state), PATCH_ROWS);
  const uint patches = planes_out(frame, state) * bands * frame->x.step;
  PRIVATE_LOOP for (uint start = 0; start < patches; start += THREADS) {
    const uint line = (start + thread_index()) / (uint)frame->x.step;
    const int x = start + thread_index() - line * frame->x.step;
    const int z = line / bands;
    const int y = (line - z * bands) * PATCH_ROWS;
    UNROLL for (int second = 0; second < 2; ++second) {
      const uint doubtful = finish_patch(second, work, state, sorted, scratch, output, taps, frame, layout, tap_sum, z, y, x);
      if (MAY_BE_NON_FINITE && doubtful != 0) ask_for_resum(resums, resum_grid, tile_corner(state, second), z, y, x, doubtful);
    }
  }
}
