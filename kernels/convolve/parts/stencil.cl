// Takes: PATCH_HEIGHT, PATCH_WIDTH, PHASE, ROWS.

// Adds a patch of taps to a thread's ROWS x 4 sums. `samples` is the aligned quad in shared memory that holds
// the first sample, PHASE places in. Each row of samples is read once and meets every row of taps that needs
// it.
FUNCTION void apply_patch(Real* sums, SHARED const Real* samples, const Real* taps, int height, int width) {
  UNROLLED_FOR (int row = 0; row < ROWS + PATCH_HEIGHT - 1; ++row) {
    if (row >= ROWS + height - 1) continue;
    Real line[4 * CEIL_DIV(PHASE + PATCH_WIDTH + 3, 4)];
    UNROLLED_FOR (int column = 0; column < PHASE + PATCH_WIDTH + 3; column += 4) {
      if (column >= PHASE + width + 3) continue;
      unpack_quad(*(SHARED const RealQuad*)(samples + row * SHARED_WIDTH + column), line + column);
    }
    UNROLLED_FOR (int y = 0; y < ROWS; ++y) {
      if (row - y < 0 || row - y >= height) continue;
      UNROLLED_FOR (int tap = 0; tap < PATCH_WIDTH; ++tap) {
        if (tap >= width) continue;
        if (lies_outside(taps[(row - y) * PATCH_WIDTH + tap])) continue;
        UNROLLED_FOR (int x = 0; x < 4; ++x) {
          sums[4 * y + x] = fma(line[PHASE + tap + x], taps[(row - y) * PATCH_WIDTH + tap], sums[4 * y + x]);
        }
      }
    }
  }
}
