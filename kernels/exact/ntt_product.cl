// Multiplies two spectra, whose point p is a polynomial of BLOCK terms modulo x^BLOCK - T[p / 2], or + for
// odd p. `scales` undo the gain of the inverse transform, and carry 2^64.
// Takes: BLOCK.

#include "arith/modular.cl"

#define WIDTH LESSER(BLOCK, 4)

// One load's worth of a block.
typedef union {
  PAIR_OF(uint) pair;
  QUAD_OF(uint) quad;
  uint terms[4];
} Terms;

FUNCTION void load_block(uint* terms, GLOBAL const uint* block, uint prime) {
  UNROLLED_FOR (int first = 0; first < BLOCK; first += WIDTH) {
    Terms loaded;
    if (WIDTH == 2)
      loaded.pair = *(GLOBAL const PAIR_OF(uint)*)block;
    else
      loaded.quad = *(GLOBAL const QUAD_OF(uint)*)(block + first);
    UNROLLED_FOR (int i = 0; i < WIDTH; ++i)
      terms[first + i] = reduced_once(reduced_once(loaded.terms[i], 2 * prime), prime);
  }
}

// The sum of a[i] b[-i], over 2^32. Two products at a time keep it below the prime times 2^33.
FUNCTION uint folded_sum(const uint* a, const uint* b, Field field) {
  ulong sum = 0;
  UNROLLED_FOR (int i = 0; i < BLOCK; i += 2) {
    sum += (ulong)a[i] * b[-i] + (ulong)a[i + 1] * b[-i - 1];
    sum = (ulong)reduced_once((uint)(sum >> 32), field.modulus) << 32 | (uint)sum;
  }
  return montgomery_reduced(sum, field);
}

// Longer blocks stay in memory, where unrolling them would only take the compiler long.
#define TERMS_AT_ONCE LESSER(BLOCK, 8)

KERNEL faltung_exact_ntt_product(GLOBAL uint* first, GLOBAL const uint* RESTRICT second, Index offset,
                                 uint points, uint row_points, GLOBAL const uint* RESTRICT tables,
                                 GLOBAL const Field* RESTRICT fields, GLOBAL const uint* RESTRICT scales) {
  const uint groups = CEIL_DIV(points, THREADS);
  const uint channel = group_index() / groups;
  const uint point = group_index() % groups * THREADS + thread_index();
  if (point >= points) return;
  const Field field = fields[channel];
  const uint root = -tables[(Index)channel * row_points + (point & (row_points - 1)) / 2] * field.modulus;
  const uint wrap = (point & 1) != 0 ? field.modulus - root : root;
  const Index start = 2 * offset + ((Index)channel * points + point) * BLOCK;

  // b holds the terms that wrap, and then the plain ones.
  uint a[BLOCK], b[2 * BLOCK];
  load_block(a, first + start, field.modulus);
  load_block(b + BLOCK, second + start, field.modulus);
  UNROLLED_FOR (int i = 1; i < BLOCK; ++i) b[i] = times(b[BLOCK + i], wrap, field);
  const uint scale = scales[channel];
  ROLLED_FOR (int run = 0; run < BLOCK; run += TERMS_AT_ONCE) {
    UNROLLED_FOR (int part = 0; part < TERMS_AT_ONCE; part += WIDTH) {
      Terms sums;
      UNROLLED_FOR (int k = 0; k < WIDTH; ++k)
        sums.terms[k] = times(folded_sum(a, b + (BLOCK + run + part + k), field), scale, field);
      if (WIDTH == 2)
        *(GLOBAL PAIR_OF(uint)*)(first + start) = sums.pair;
      else
        *(GLOBAL QUAD_OF(uint)*)(first + start + run + part) = sums.quad;
    }
  }
}
