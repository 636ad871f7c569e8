// Gives each open sum what the NaN and the infinities among a team's samples make of it.
// Takes: BLOCKS, KERNEL_DEPTH, KERNEL_HEIGHT, KERNEL_WIDTH, PHASE.

// In a mask of the team's rows, those of the second plane start here.
#define PLANE_BITS (IS_VOLUME ? 16 : 32)

// Where the window of a thread's outputs in an open block starts, among the team's rows and planes.
FUNCTION int first_row_of(int open_block) {
  return (IS_VOLUME ? open_block % BLOCKS * BLOCK_HEIGHT : open_block * BLOCK_HEIGHT - LAG) +
         row_in_block(thread_index() % 4);
}

FUNCTION int first_plane_of(int open_block) {
  return IS_VOLUME ? open_block / BLOCKS * BLOCK_DEPTH + plane_in_block(thread_index() % 4) - LAG : 0;
}

FUNCTION uint rows_in_window(int open_block) {
  const int top = first_row_of(open_block);
  const uint column = (1U << KERNEL_HEIGHT) - 1;
  const uint rows = top < 0 ? column >> -top : column << top;
  if (!IS_VOLUME) return rows;
  const int tap = -first_plane_of(open_block);
  return ((uint)tap < KERNEL_DEPTH ? rows : 0) | ((uint)(tap + 1) < KERNEL_DEPTH ? rows << 16 : 0);
}

FUNCTION float only_infinite(float sample, bool counts) { return counts && isinf(sample) ? sample : 0; }

FUNCTION void add_row(float* sums, SHARED const float* line, GLOBAL const float* taps, bool counts) {
  float window[4];
  UNROLLED_FOR (int x = 1; x < 4; ++x) window[x] = only_infinite(line[x - 1], counts);
  PRIVATE_FOR (int tap = 0; tap < KERNEL_WIDTH; ++tap) {
    UNROLLED_FOR (int x = 0; x < 3; ++x) window[x] = window[x + 1];
    window[3] = only_infinite(line[tap + 3], counts);
    UNROLLED_FOR (int x = 0; x < 4; ++x) sums[x] = fma(window[x], taps[tap], sums[x]);
  }
}

// The signs of the taps decide between the infinities and NaN, so these products are made one by one. The
// open blocks take turns at the front, which keeps this rare path short and out of the others' registers.
FUNCTION void add_infinities(float* sums, SHARED const float* samples, GLOBAL const float* taps, uint rows) {
  PRIVATE_FOR (int block = 0; block < OPEN_BLOCKS; ++block) {
    float front[4] = {sums[0], sums[1], sums[2], sums[3]};
    uint left = or_over_team(rows & rows_in_window(block));
    PRIVATE_WHILE (left != 0) {
      const int bit = 31 - clz(left);
      left ^= 1U << bit;
      const uint z = bit / PLANE_BITS - first_plane_of(block);
      const uint y = bit % PLANE_BITS - first_row_of(block);
      const bool is_in_window = z < KERNEL_DEPTH && y < KERNEL_HEIGHT;
      GLOBAL const float* const row = taps + (is_in_window ? (z * KERNEL_HEIGHT + y) * KERNEL_WIDTH : 0);
      add_row(front, samples + bit / PLANE_BITS * PLANE_PITCH + bit % PLANE_BITS * ROW_PITCH + PHASE, row,
              is_in_window);
    }
    UNROLLED_FOR (int i = 0; i < 4 * OPEN_BLOCKS; ++i)
      sums[i] = i < 4 * OPEN_BLOCKS - 4 ? sums[i + 4] : front[i % 4];
  }
}

FUNCTION void add_non_finite(float* sums, SHARED const float* samples, GLOBAL const float* taps) {
  uint nan_rows[4] = {0, 0, 0, 0};
  uint infinite_rows = 0;
  PRIVATE_FOR (int i = 0; i < SAMPLE_BLOCKS * OWN_PARTS; ++i) {
    const int block = i / OWN_PARTS;
    const int part = supplied_part(i % OWN_PARTS);
    float line[LINE_LENGTH];
    read_line(line, line_of(samples, block, part));
    uint columns = 0;
    bool is_infinite = false;
    UNROLLED_FOR (int x = 0; x < KERNEL_WIDTH + 3; ++x) {
      columns |= isnan(line[PHASE + x]) ? 1U << x : 0;
      is_infinite |= isinf(line[PHASE + x]);
    }
    const uint row = 1U << (PLANE_BITS * plane_in_block(part) + block * BLOCK_HEIGHT + row_in_block(part));
    UNROLLED_FOR (int x = 0; x < 4; ++x)
      nan_rows[x] |= (columns >> x & ((1U << KERNEL_WIDTH) - 1)) != 0 ? row : 0;
    infinite_rows |= is_infinite ? row : 0;
  }
  UNROLLED_FOR (int x = 0; x < 4; ++x) nan_rows[x] = or_over_parts(nan_rows[x]);
  UNROLLED_FOR (int i = 0; i < 4 * OPEN_BLOCKS; ++i)
    if ((nan_rows[i % 4] & rows_in_window(i / 4)) != 0) sums[i] = NAN;
  infinite_rows = or_over_team(infinite_rows);
  if (infinite_rows != 0) add_infinities(sums, samples, taps, infinite_rows);
}
