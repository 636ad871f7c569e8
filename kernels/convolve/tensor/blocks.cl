// Where a thread stands among the blocks. Each row of a block is one part of the matrices' inner axis.
// Takes: BLOCKS.

FUNCTION int plane_in_block(int part) { return part / BLOCK_HEIGHT; }
FUNCTION int row_in_block(int part) { return part % BLOCK_HEIGHT; }
FUNCTION int team_row() { return thread_index() / TILE_WIDTH * BLOCKS * BLOCK_HEIGHT; }
FUNCTION int column_in_tile() { return thread_index() % TILE_WIDTH / 4 * 4; }

// `samples` is the thread's column in its team's first row.
FUNCTION SHARED const float* line_of(SHARED const float* samples, int block, int part) {
  return samples + plane_in_block(part) * PLANE_PITCH +
         (block * BLOCK_HEIGHT + row_in_block(part)) * ROW_PITCH;
}
