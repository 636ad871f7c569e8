// The sums of a march, for a thread's four columns. If the kernel IS_PRODUCT, its taps are its lines along x,
// y and z, less those of one tap. Otherwise they are its rows.
// Takes: CHANNELS, IS_PRODUCT, KERNEL_DEPTH, KERNEL_HEIGHT, KERNEL_WIDTH, PHASE, ROWS, STACKED.
// Takes: TAPS_ARE_ARGUMENTS.

#define LINE_TAPS(extent) ((extent) > 1 ? (extent) : 0)
#define FIRST_Y_TAP LINE_TAPS(KERNEL_WIDTH)
#define FIRST_Z_TAP (FIRST_Y_TAP + LINE_TAPS(KERNEL_HEIGHT))
#define MARCH_TAPS \
  (IS_PRODUCT ? FIRST_Z_TAP + LINE_TAPS(KERNEL_DEPTH) : KERNEL_DEPTH * KERNEL_HEIGHT * KERNEL_WIDTH)
#define OWN_KERNELS (STACKED ? CHANNELS : 1)

typedef struct {
  Real values[TAPS_ARE_ARGUMENTS ? MARCH_TAPS : 1];
} MarchTaps;

typedef struct {
  Real values[OWN_KERNELS][MARCH_TAPS];
} OwnTaps;

FUNCTION void take_taps(OwnTaps* taps, const MarchTaps* given, GLOBAL const Real* stack, const Frame* frame,
                        Corner corner, uint batch) {
  UNROLLED_FOR (int x = 0; x < OWN_KERNELS; ++x) {
    const Index first =
        kernel_of(frame, at_column(corner, own_column() + x, batch).item) * pitch_of_taps(MARCH_TAPS);
    UNROLLED_FOR (int i = 0; i < MARCH_TAPS; ++i)
      taps->values[x][i] = TAPS_ARE_ARGUMENTS ? given->values[TAPS_ARE_ARGUMENTS * i] : stack[first + i];
  }
}

FUNCTION Real tap_of(const OwnTaps* taps, int x, int index) { return taps->values[x % OWN_KERNELS][index]; }

FUNCTION void filter_line(Real* sums, const Real* line, const OwnTaps* taps) {
  UNROLLED_FOR (int x = 0; x < 4; ++x) sums[x] = KERNEL_WIDTH > 1 ? 0 : line[PHASE + x];
  UNROLLED_FOR (int tap = 0; tap < LINE_TAPS(KERNEL_WIDTH); ++tap) {
    UNROLLED_FOR (int x = 0; x < 4; ++x)
      sums[x] = fma(line[PHASE + x + tap * CHANNELS], tap_of(taps, x, tap), sums[x]);
  }
}

FUNCTION void filter_columns(Real* sums, SHARED const Real* samples, const OwnTaps* taps) {
  UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i) sums[i] = 0;
  UNROLLED_FOR (int row = 0; row < ROWS + KERNEL_HEIGHT - 1; ++row) {
    Real quad[4];
    unpack_quad(*(SHARED const RealQuad*)(samples + row * TILE_WIDTH), quad);
    UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i) {
      const int tap = row - i / 4;
      if (tap < 0 || tap >= KERNEL_HEIGHT) continue;
      sums[i] =
          fma(quad[i % 4], KERNEL_HEIGHT > 1 ? tap_of(taps, i % 4, FIRST_Y_TAP + tap) : (Real)1, sums[i]);
    }
  }
}

// Place j of a ring holds the sums that have met j taps, so place 0 stays zero. Each sum moves on one place
// as it takes its next term, which costs no copy, and leaves when it has them all.
FUNCTION void turn_ring(Real* finished, Real* ring, const Real* values, const OwnTaps* taps, int first_tap) {
  UNROLLED_FOR (int tap = RING - 1; tap >= 0; --tap) {
    Real* const next = tap == RING - 1 ? finished : ring + 4 * (tap + 1);
    UNROLLED_FOR (int x = 0; x < 4; ++x)
      next[x] = fma(values[x], tap_of(taps, x, first_tap + tap), ring[4 * tap + x]);
  }
}

// The same for a kernel that is given whole. In a volume a sum moves on with the first row `y` of each plane
// of taps, and takes the other rows where it then stands.
FUNCTION void turn_ring_by_rows(Real* finished, Real* ring, const Real* line, const OwnTaps* taps, int y) {
  UNROLLED_FOR (int place = RING - 1; place >= 0; --place) {
    Real* const next = place == RING - 1 ? finished : ring + 4 * (place + 1);
    const int row = IS_VOLUME ? place * KERNEL_HEIGHT + y : place;
    UNROLLED_FOR (int x = 0; x < 4; ++x) {
      Real sum = y == 0 ? ring[4 * place + x] : next[x];
      UNROLLED_FOR (int tap = 0; tap < KERNEL_WIDTH; ++tap) {
        const Real weight = tap_of(taps, x, row * KERNEL_WIDTH + tap);
        if (!lies_outside(weight)) sum = fma(line[PHASE + x + tap * CHANNELS], weight, sum);
      }
      next[x] = sum;
    }
  }
}
