// Marks are dilated over a window in steps, each of which joins DILATION_RADIX copies of what the last one
// covered.

#define DILATION_RADIX 4

FUNCTION int dilation_steps(int taps) { return taps > 1 ? (33 - clz((uint)taps - 1)) / 2 : 0; }

FUNCTION uint dilation_distance(int taps, int step, int copy) {
  const int covered = 1 << 2 * step;
  return max(min(copy * covered, taps - covered), 0);
}
