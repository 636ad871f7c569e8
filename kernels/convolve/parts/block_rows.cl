// Where a group keeps whole rows of a block in scratch memory, once they are transformed. The order within
// one transform is free, so it is the coalesced one.

#define LINE_THREADS ((1 << TOP_BIT) / VALUES)

FUNCTION uint thread_in_scratch() {
  const uint line = thread_index() / LINE_THREADS << TOP_BIT;
  return row_of(line) * TILE_COLUMNS + column_of(line) + thread_index() % LINE_THREADS;
}

FUNCTION uint value_in_scratch(int value) { return value * LINE_THREADS; }
