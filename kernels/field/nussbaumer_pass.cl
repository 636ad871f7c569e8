// Up to three levels of a batch of transforms of polynomials modulo z^r + 1, whose roots are powers of z. A
// thread takes four terms, r / 4 apart, from each of eight polynomials. It rotates them as it loads them, or
// if IS_INVERSE as it stores them; the other roots are powers of z^(r / 4), which only rename registers.
// Takes: IS_INVERSE.

#include "arith/signed_residue.cl"

typedef struct {
  Index source, target;  // In words.
  Index threads;
  int ring_bits, count_bits;
  int done, levels;  // Only the pass with none done may have fewer than three.
  // Where the source of a forward pass has its terms, as shifts, and how many there are. The rest are zeros.
  int batch_shift, polynomial_shift, term_shift;
  uint polynomials, terms, padding;
} RingPass;

FUNCTION uint reversed(uint value, int bits) {
  uint result = 0;
  ROLLED_FOR (int bit = 0; bit < bits; ++bit) result = result << 1 | (value >> bit & 1);
  return result;
}

// u + w v and u - w v, for w = z^(turns r / 4), or twice the reverse of that.
FUNCTION void butterfly(uint* u, uint* v, int turns, Field field) {
  uint old[4];
  UNROLLED_FOR (int c = 0; c < 4; ++c) old[c] = v[c];
  UNROLLED_FOR (int c = 0; c < 4; ++c) {
    const bool wraps = c < turns;
    const int from = (c - turns) & 3;
    const uint other = old[IS_INVERSE ? c : from];
    const uint sum = plus(u[c], other, field);
    const uint difference = minus(u[c], other, field);
    if (IS_INVERSE) {
      v[from] = wraps ? minus(other, u[c], field) : difference;
      u[c] = sum;
    } else {
      v[c] = wraps ? sum : difference;
      u[c] = wraps ? difference : sum;
    }
  }
}

FUNCTION void transform_level(uint* values, int level, Field field) {
  const int gap = 4 >> level;
  UNROLLED_FOR (int pair = 0; pair < 4; ++pair) {
    const int block = pair / gap;
    uint* const u = values + 4 * (pair + block * gap);
    butterfly(u, u + 4 * gap, block % 2 * 2 + block / 2, field);
  }
}

KERNEL faltung_field_nussbaumer_pass(GLOBAL const uint* RESTRICT source, GLOBAL uint* RESTRICT target,
                                     const RingPass pass, const Field field) {
  const Index thread = (Index)group_index() * THREADS + thread_index();
  if (thread >= pass.threads) return;
  const uint ring = 1U << pass.ring_bits;
  const int gap_bits = pass.count_bits - pass.done - 3;
  const Index batch = thread >> (pass.ring_bits + pass.count_bits - 5);
  const uint column = (uint)thread & (ring / 4 - 1);
  const uint octet = (uint)thread >> (pass.ring_bits - 2) & ((1U << (pass.count_bits - 3)) - 1);
  const uint block = octet >> gap_bits;
  const uint first = octet + (7 * block << gap_bits);
  const uint rotation = reversed(4 * block, pass.ring_bits);
  source += pass.source + (batch << pass.batch_shift);
  target += pass.target + (batch << (pass.ring_bits + pass.count_bits));

  uint values[32];
  UNROLLED_FOR (int i = 0; i < 32; ++i) {
    const uint polynomial = first + ((uint)(i / 4) << gap_bits);
    const uint place = column + i % 4 * (ring / 4) - (IS_INVERSE ? 0 : i / 4 * rotation);
    const uint term = place & (ring - 1);
    const bool exists = IS_INVERSE || (polynomial < pass.polynomials && term < pass.terms);
    const uint value = source[exists ? (polynomial << pass.polynomial_shift) + (term << pass.term_shift) : 0];
    values[i] = negated_if(!IS_INVERSE && (place & ring) != 0, exists ? value : 0, field);
  }
  UNROLLED_FOR (int step = 0; step < 3; ++step) {
    const int level = IS_INVERSE ? 2 - step : step;
    if (level < pass.levels) transform_level(values, level, field);
  }
  UNROLLED_FOR (int i = 0; i < 32; ++i) {
    const uint polynomial = first + ((uint)(i / 4) << gap_bits);
    const uint place = column + i % 4 * (ring / 4) - (IS_INVERSE ? i / 4 * rotation : 0);
    target[(polynomial << pass.ring_bits) + (place & (ring - 1))] =
        negated_if(IS_INVERSE && (place & ring) != 0, values[i], field);
  }
}
