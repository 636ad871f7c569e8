// Multiplies two spectra, whose point p is a polynomial of BLOCK terms modulo x^BLOCK - T[p / 2], or + for odd p.
// `scales` undo the gain of the inverse transform, and carry 2^64.

#include "arith/modular.cl"

typedef PAIR_OF(uint) Element;

// Longer blocks stay in memory, where unrolling them would only take the compiler long.
#define TERMS_AT_ONCE LESSER(BLOCK, 8)

KERNEL faltung_ntt_product(GLOBAL Element* first, GLOBAL const Element* RESTRICT second, Index offset, uint points, uint row_points,
                           GLOBAL const uint* RESTRICT tables, GLOBAL const Field* RESTRICT fields, GLOBAL const uint* RESTRICT scales) {
  const uint groups = CEIL_DIV(points, THREADS);
  const uint channel = group_index() / groups;
  const uint point = group_index() % groups * THREADS + thread_index();
  if (point >= points) return;
  const Field field = fields[channel];
  const uint root = tables[(Index)channel * row_points + (point & (row_points - 1)) / 2];
  const uint wrap = (point & 1) != 0 ? field.modulus - root : root;
  const Index start = offset + ((Index)channel * points + point) * (BLOCK / 2);

  // b holds the terms that wrap, and then the plain ones.
  uint a[BLOCK], b[2 * BLOCK];
  UNROLL for (int i = 0; i < BLOCK; i += 2) {
    const Element own = first[start + i / 2], other = second[start + i / 2];
    a[i] = times(own.x, scales[channel], field);
    a[i + 1] = times(own.y, scales[channel], field);
    b[i] = times(other.x, wrap, field);
    b[i + 1] = times(other.y, wrap, field);
    b[BLOCK + i] = other.x;
    b[BLOCK + i + 1] = other.y;
  }
  KEEP_ROLLED for (int run = 0; run < BLOCK; run += TERMS_AT_ONCE) {
    uint sums[TERMS_AT_ONCE];
    UNROLL for (int k = 0; k < TERMS_AT_ONCE; ++k) {
      sums[k] = 0;
      UNROLL for (int i = 0; i < BLOCK; ++i) sums[k] = plus(sums[k], times(b[BLOCK + run + k - i], a[i], field), field);
    }
    UNROLL for (int k = 0; k < TERMS_AT_ONCE; k += 2) {
      Element pair;
      pair.x = sums[k];
      pair.y = sums[k + 1];
      first[start + (run + k) / 2] = pair;
    }
  }
}
