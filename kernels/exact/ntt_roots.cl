// Fills a table of the quotients of T and one of its inverse for each prime; see group/tree_pass.cl.
// Each has 32 `bases`: 1, then the roots of order 4, 8 and so on.

#include "arith/modular.cl"

KERNEL faltung_exact_ntt_roots(GLOBAL uint* tables, uint length, uint count,
                               GLOBAL const uint* RESTRICT bases, GLOBAL const Field* RESTRICT fields) {
  const uint block = group_index() * THREADS + thread_index();
  for (uint table = 0; table < count && block < length; ++table, bases += 32) {
    uint root = bases[0];
    for (uint bits = block; bits != 0; bits &= bits - 1)
      root = times(root, bases[popcount(bits ^ (bits - 1))], fields[table / 2]);
    // Montgomery's form is what Shoup's quotient leaves over, and the division is exact.
    tables[(Index)table * length + block] = -root * fields[table / 2].inverse;
  }
}
