// Multiplies the spectra Z of two real rows whose neighbouring terms were packed as one element. With x the
// root at which a point is evaluated, and D its value minus the conjugate of the value at 1 / x, the product
// is Z Z' - (1 + x) D D' / 4. The point of 1 / x is its mirror image between two powers of two, and a thread
// takes both.

#include "arith/galois.cl"

FUNCTION Element scaled(Element a, Part factor) {
  return make_element(sum_of_products(a.x, factor, (Part)0, (Part)0),
                      sum_of_products(a.y, factor, (Part)0, (Part)0));
}

FUNCTION Element root_at(uint point, GLOBAL const Element* RESTRICT roots) {
  Element root = roots[(point & ~7U) + 1];
  if ((point & 4) != 0) root = times_eighth_root(root);
  if ((point & 2) != 0) root = times_i(root);
  return (point & 1) != 0 ? make_element(negated(root.x), negated(root.y)) : root;
}

KERNEL faltung_exact_galois_product(GLOBAL Element* first, GLOBAL const Element* RESTRICT second,
                                    uint row_bits, uint rows, GLOBAL const Element* RESTRICT roots,
                                    Part scale) {
  const uint thread = group_index() * THREADS + thread_index();
  const uint row = thread >> (row_bits - 1);
  if (row >= rows) return;
  const uint rank = thread - (row << (row_bits - 1));
  const uint octave = rank == 0 ? 0 : 0x80000000U >> clz(rank);
  first += (Index)row << row_bits;
  second += (Index)row << row_bits;
  // Points 0 and 1 are their own mirror images.
  ROLLED_FOR (uint point = rank + octave; point <= GREATER(rank + octave, 1U); ++point) {
    const uint mirror = rank == 0 ? point : point ^ (2 * octave - 1);
    const Element a = first[point], a_mirror = first[mirror], b = second[point], b_mirror = second[mirror];
    const Element cross = mul(mul(subtract(a, conjugate(a_mirror)), subtract(b, conjugate(b_mirror))),
                              add(make_element(1, 0), root_at(point, roots)));
    const Element quarter =
        make_element(rotated(cross.x, (int)FIELD_BITS - 2), rotated(cross.y, (int)FIELD_BITS - 2));
    first[mirror] = scaled(subtract(mul(a_mirror, b_mirror), conjugate(quarter)), scale);
    first[point] = scaled(subtract(mul(a, b), quarter), scale);
  }
}
