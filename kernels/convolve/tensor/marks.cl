// Makes NaN of each open sum whose window holds a NaN or an infinity among a team's samples.
// Takes: BLOCKS, KERNEL_DEPTH, KERNEL_HEIGHT, KERNEL_WIDTH, PHASE.

// A bit for each row of the team's samples that the window of an output in an open block covers. The second
// plane's rows start at bit 16.
FUNCTION uint rows_in_window(int open_block) {
  const int part = thread_index() % 4;
  const int top =
      (IS_VOLUME ? open_block % BLOCKS * BLOCK_HEIGHT : open_block * BLOCK_HEIGHT - LAG) + row_in_block(part);
  const uint column = (1U << KERNEL_HEIGHT) - 1;
  const uint rows = top < 0 ? column >> -top : column << top;
  if (!IS_VOLUME) return rows;
  const int tap = LAG - open_block / BLOCKS * BLOCK_DEPTH - plane_in_block(part);
  return ((uint)tap < KERNEL_DEPTH ? rows : 0) | ((uint)(tap + 1) < KERNEL_DEPTH ? rows << 16 : 0);
}

FUNCTION void mark_non_finite(float* sums, SHARED const float* samples) {
  uint rows[4] = {0, 0, 0, 0};
  PRIVATE_FOR (int i = 0; i < SAMPLE_BLOCKS * OWN_PARTS; ++i) {
    const int block = i / OWN_PARTS;
    const int part = supplied_part(i % OWN_PARTS);
    float line[LINE_LENGTH];
    read_line(line, line_of(samples, block, part));
    uint columns = 0;
    UNROLLED_FOR (int x = 0; x < KERNEL_WIDTH + 3; ++x) columns |= isfinite(line[PHASE + x]) ? 0 : 1U << x;
    const uint row = 1U << (16 * plane_in_block(part) + block * BLOCK_HEIGHT + row_in_block(part));
    UNROLLED_FOR (int x = 0; x < 4; ++x)
      rows[x] |= (columns >> x & ((1U << KERNEL_WIDTH) - 1)) != 0 ? row : 0;
  }
  UNROLLED_FOR (int x = 0; x < 4; ++x) rows[x] = or_over_parts(rows[x]);
  UNROLLED_FOR (int i = 0; i < 4 * OPEN_BLOCKS; ++i)
    if ((rows[i % 4] & rows_in_window(i / 4)) != 0) sums[i] = NAN;
}
