// Fills the table of galois_pass.cl. `bases` holds the roots of order 16, 32 and so on.

#include "arith/galois.cl"

KERNEL faltung_exact_galois_roots(GLOBAL Element* table, uint blocks, GLOBAL const Element* RESTRICT bases) {
  const uint block = group_index() * THREADS + thread_index();
  if (block >= blocks) return;
  Element root = make_element(1, 0);
  Element power = root;
  for (uint bits = block; bits != 0; bits &= bits - 1) root = mul(root, bases[popcount(~bits & (bits - 1))]);
  for (int i = 0; i < 8; ++i, power = mul(power, root)) table[8 * (Index)block + i] = power;
}
