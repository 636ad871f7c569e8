// Fills a table of T and one of its inverse for each prime, in Shoup's form; see exact/parts/ntt_tile.cl.
// Each has 32 `bases`: 1, then the roots of order 4, 8 and so on.

#include "arith/modular.cl"

KERNEL faltung_exact_ntt_roots(GLOBAL PAIR_OF(uint) * tables, uint length, uint count,
                               GLOBAL const uint* RESTRICT bases, GLOBAL const Field* RESTRICT fields) {
  const uint block = group_index() * THREADS + thread_index();
  for (uint table = 0; table < count && block < length; ++table, bases += 32) {
    const Field field = fields[table / 2];
    uint root = bases[0];
    for (uint bits = block; bits != 0; bits &= bits - 1)
      root = times(root, bases[popcount(bits ^ (bits - 1))], field);
    // Montgomery's form is what Shoup's quotient leaves over, and the division is exact.
    PAIR_OF(uint) factor;
    factor.x = montgomery_reduced(root, field);
    factor.y = -root * field.inverse;
    tables[(Index)table * length + block] = factor;
  }
}
