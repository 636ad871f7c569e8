// What the first and last passes of the fft method share. A block is a pair of real boxes in scratch memory.
// A group has whole rows of one plane of a block.

typedef struct {
  TilePair pair;
  uint block;  // Within the wave.
  uint z, y;
  Index offset;  // In scratch memory.
} BlockRows;

// Groups exist for the first `depth` planes and `height` rows of each block.
FUNCTION BlockRows locate_rows(const Frame* frame, Wave wave, uint group, uint depth, uint height) {
  const uint bands = CEIL_DIV(height, (uint)TILE_ROWS);
  const uint plane = group / bands;
  const uint block = plane / depth;
  BlockRows rows;
  rows.pair = locate_pair(frame, wave.first + block);
  rows.block = block;
  rows.z = plane - block * depth;
  rows.y = (group - plane * bands) * TILE_ROWS;
  rows.offset = (((Index)block * wave.depth + rows.z) * wave.height + rows.y) * TILE_COLUMNS;
  return rows;
}

// Where a value of the last stage is kept. The order within one transform is free, so it is the coalesced
// one.
#define LINE_THREADS ((1 << TOP_BIT) / VALUES)
FUNCTION uint thread_in_scratch() {
  const uint line = thread_index() / LINE_THREADS << TOP_BIT;
  return row_of(line) * TILE_COLUMNS + column_of(line) + thread_index() % LINE_THREADS;
}
FUNCTION uint value_in_scratch(int value) { return value * LINE_THREADS; }
