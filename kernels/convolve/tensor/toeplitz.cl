// The taps as right matrices. A number is scaled by a power of two and split into two float16, which together
// hold 22 of its bits.
// Takes: KERNEL_DEPTH, KERNEL_HEIGHT, KERNEL_WIDTH, MATRICES.

#define KERNEL_TAPS (KERNEL_DEPTH * KERNEL_HEIGHT * KERNEL_WIDTH)
// Of the high parts, which the low parts follow.
#define TOEPLITZ_WORDS (GATHERED * EVEN_SLICES * SLICE_WORDS)

typedef struct {
  GLOBAL const float* taps;
  SHARED const uint* words;
  int exponent;  // Of the power of two that the taps were divided by.
} Toeplitz;

FUNCTION float power_of_two(int exponent) { return as_float((uint)(exponent + 127) << 23); }

// What to divide by, so that the magnitude with these bits comes to lie between 2^14 and 2^15.
FUNCTION int exponent_for(uint largest) { return max((int)(largest >> 23) - 127 - 14, -126); }

FUNCTION void split_pair(uint* high, uint* low, float first, float second, float scale) {
  *high = to_half_pair(first * scale, second * scale);
  *low =
      to_half_pair(fma(first, scale, -half_of_pair(*high, 0)), fma(second, scale, -half_of_pair(*high, 1)));
}

FUNCTION float tap_or_zero(GLOBAL const float* taps, int z, int y, int x) {
  const bool exists = (uint)z < KERNEL_DEPTH && (uint)y < KERNEL_HEIGHT && (uint)x < KERNEL_WIDTH;
  return exists ? taps[(z * KERNEL_HEIGHT + y) * KERNEL_WIDTH + x] : 0;
}

FUNCTION uint largest_tap(GLOBAL const float* taps) {
  uint largest = 0;
  UNROLLED_FOR (int i = 0; i < KERNEL_TAPS; i += SHARERS)
    largest =
        raised_magnitude(largest, as_uint(taps[min(i + (int)thread_index() % SHARERS, KERNEL_TAPS - 1)]));
  return max_over_team(largest);
}

// Matrix m leads from a block of samples to the outputs m blocks back along the march. In a volume there are
// such matrices for each of the blocks that an output gathers along y. They may be used after a barrier.
FUNCTION void make_toeplitz(Toeplitz* toeplitz, SHARED uint* words, GLOBAL const float* taps) {
  toeplitz->taps = taps;
  toeplitz->words = words;
  toeplitz->exponent = exponent_for(largest_tap(taps));
  const int from = thread_index() % 4;
  const int column = thread_index() % TEAM / 4;
  PRIVATE_FOR (int slice = thread_index() / TEAM; slice < GATHERED * EVEN_SLICES; slice += THREADS / TEAM) {
    // An odd slice is followed by itself with its parts swapped, so that two products give all four terms.
    const bool is_swapped = slice % EVEN_SLICES == SLICES;
    const int x = min(slice % EVEN_SLICES, SLICES - 1) * 2 - column % 2;
    UNROLLED_FOR (int matrix = 0; matrix < MATRICES; ++matrix) {
      const int z =
          (IS_VOLUME ? matrix * BLOCK_DEPTH : 0) + plane_in_block(from) - plane_in_block(column / 2);
      const int y = (IS_VOLUME ? slice / EVEN_SLICES : matrix) * BLOCK_HEIGHT + row_in_block(from) -
                    row_in_block(column / 2);
      uint high, low;
      split_pair(&high, &low, tap_or_zero(taps, z, y, x), tap_or_zero(taps, z, y, x + 1),
                 power_of_two(-toeplitz->exponent));
      const int place = slice * SLICE_WORDS + matrix * TEAM + thread_index() % TEAM;
      words[place] = is_swapped ? low : high;
      words[TOEPLITZ_WORDS + place] = is_swapped ? high : low;
    }
  }
  publish_matrices();
}
