// What the first and last passes of the fft method share. A block is a pair of real boxes in scratch memory.
// A group has 2^Y_BITS whole rows of one plane of a block.
// Takes: X_BITS, Y_BITS.

typedef struct {
  TilePair pair;
  uint block;  // Within the wave.
  uint z, y;
  Index offset;  // In scratch memory.
} BlockRows;

// Groups exist for the first `depth` planes and `height` rows of each block.
FUNCTION BlockRows locate_rows(const Frame* frame, Wave wave, uint depth, uint height) {
  const uint bands = CEIL_DIV(height, 1U << Y_BITS);
  const uint plane = group_index() / bands;
  const uint block = plane / depth;
  BlockRows rows;
  rows.pair = locate_pair(frame, wave.first + block);
  rows.block = block;
  rows.z = plane - block * depth;
  rows.y = (group_index() - plane * bands) << Y_BITS;
  rows.offset = (((Index)block * wave.depth + rows.z) * wave.height + rows.y) << X_BITS;
  return rows;
}

// Where a value of the last stage is kept. The order within one transform is free, so it is the coalesced
// one.
#define LINE_THREADS ((1 << TOP_BIT) / VALUES)
FUNCTION uint thread_in_scratch() {
  return (thread_index() / LINE_THREADS << TOP_BIT) + thread_index() % LINE_THREADS;
}
FUNCTION uint value_in_scratch(int value) { return value * LINE_THREADS; }
