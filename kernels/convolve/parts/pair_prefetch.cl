// The store can have only a few loads of other arrays under way, so it would wait for memory several times.
// Their lines travel during the transform instead.
// Takes: OTHER_COUNT, RULE.

#define PREFETCHED_AT_ONCE 16

FUNCTION void prefetch_others(Destination arrays, const Frame* frame, Corner corner, Shift shift) {
  const int rows = LESSER(rows_kept(frame, corner, shift), TILE_ROWS);
  const int columns = columns_kept(frame, corner, shift);
  const Destination first = moved(destination_of(arrays, frame, corner), frame, shift.z, shift.y, shift.x);
  const int across = TILE_POINTS / TILE_ROWS / PREFETCHED_AT_ONCE;
  UNROLLED_FOR (int i = 0; i < CEIL_DIV(VALUES, PREFETCHED_AT_ONCE); ++i) {
    const int index = i * THREADS + thread_index();
    const int row = index / across;
    const int column = index % across * PREFETCHED_AT_ONCE;
    const Destination at = moved(first, frame, 0, row, column);
    if (row >= rows || column >= columns) continue;
    if (RULE == RULE_UPDATE) prefetch_line(at.output);
    if (OTHER_COUNT > 0) prefetch_line(at.first);
    if (OTHER_COUNT > 1) prefetch_line(at.second);
  }
}
