// Which planes and rows of a block the fft method's passes have to touch.
//
// A long line is folded: each row of the block starts ROW_STEP samples after the last and is twice as long,
// and the taps lie in rows of ROW_STEP. The first ROW_STEP results of each row are then the line's own.
// Takes: GATED, ROW_STEP.

typedef struct {
  Span planes, rows;  // All else is zero.
  int kept_planes, kept_rows;
} BlockSpans;

// Where either tile needs samples that may not be zero.
FUNCTION Span span_along(const Axis* axis, Index first, Index second, Run run) {
  Span span = {0, pair_samples(axis, first, second)};
  if (run.pads_with_zeros) {
    span.first = (int)GREATER(axis->lead - GREATER(first, second), 0);
    span.end = (int)LESSER(axis->samples + axis->lead - LESSER(first, second), span.end);
  }
  return span;
}

// A second try has nothing to do if the first left nothing on its list.
FUNCTION bool is_spared(GLOBAL const Worklist* gate, Run run) {
  return GATED && (!run.holds_taps || run.holds_taps == TAPS_IF_NEEDED) && gate->length == 0;
}

// Moves a group on to its next turn, if it has one.
FUNCTION bool goes_on(uint* group, Wave wave) {
  if (!GATED || !TAKES_TURNS) return false;
  synchronize_group();
  *group += group_count();
  return *group < wave.groups;
}

FUNCTION bool is_folded(Run run) { return ROW_STEP > 0 && !run.holds_taps; }

FUNCTION BlockSpans spans_of(const Frame* frame, TilePair pair, Wave wave, Run run) {
  BlockSpans spans;
  spans.planes = span_along(&frame->z, pair.first.z, pair.second.z, run);
  spans.kept_planes = pair_outputs(&frame->z, pair.first.z, pair.second.z);
  spans.rows = span_along(&frame->y, pair.first.y, pair.second.y, run);
  spans.kept_rows = pair_outputs(&frame->y, pair.first.y, pair.second.y);
  if (is_folded(run)) {
    const int step = GREATER(ROW_STEP, 1);
    const Span samples = span_along(&frame->x, pair.first.x, pair.second.x, run);
    spans.rows.first = max(samples.first / step - 1, 0);
    spans.rows.end = min(CEIL_DIV(samples.end, step), (int)wave.height);
    spans.kept_rows = CEIL_DIV(pair_outputs(&frame->x, pair.first.x, pair.second.x), step);
  }
  return spans;
}

FUNCTION Shift shift_to_row(int z, int y, Run run) {
  Shift shift = no_shift();
  shift.z = z;
  if (!is_folded(run)) shift.y = y;
  if (is_folded(run)) shift.x = y * ROW_STEP;
  if (ROW_STEP > 0) shift.most_columns = ROW_STEP;
  return shift;
}

FUNCTION int length_of(Span span) { return span.end - span.first; }
FUNCTION bool holds(Span span, int index) { return index >= span.first && index < span.end; }

// The groups of the first pass that have any of the rows.
FUNCTION Span bands_over(Span rows, uint band_rows) {
  const Span bands = {(int)(rows.first / band_rows), (int)CEIL_DIV(rows.end, band_rows)};
  return bands;
}
