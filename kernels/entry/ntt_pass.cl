// A pass of number-theoretic transforms, with `odd` rows for each prime. An element is two neighbouring residues.
//
// With IS_LAZY, residues stay below four times the prime on the way forward and twice on the way back (Harvey's
// butterflies), and one reduction in three is left.

#include "arith/modular.cl"

typedef uint Part;
typedef PAIR_OF(uint) Element;

typedef struct {
  GLOBAL const uint* table;  // T[b] 2^32, or its inverse.
  Field field;
} Roots;

#include "group/exchange.cl"

FUNCTION Element forward_butterfly(uint a, uint b, uint root, Field field) {
  Element both;
  if (IS_LAZY) {
    const uint centre = below(a, 2 * field.modulus) + field.modulus;
    const uint product = signed_product(b, root, field);
    both.x = centre + product;
    both.y = centre - product;
  } else {
    const uint product = times(b, root, field);
    both.x = plus(a, product, field);
    both.y = minus(a, product, field);
  }
  return both;
}

FUNCTION Element inverse_butterfly(uint a, uint b, uint root, Field field) {
  const uint bound = field.modulus << IS_LAZY;
  Element both;
  both.x = below(a + b, bound);
  both.y = IS_LAZY ? signed_product(a - b + bound, root, field) + field.modulus : times(a - b + bound, root, field);
  return both;
}

FUNCTION void level(Element* values, int bit, int levels, uint block, Roots roots) {
  if (bit >= levels) return;
  GLOBAL const uint* const own = roots.table + (block << (REGISTER_BITS - 1 - bit));
  UNROLL for (int pair = 0; pair < VALUES / 2; ++pair) {
    Element* const a = values + pair + (pair >> bit << bit);
    Element* const b = a + (1 << bit);
    const uint root = own[pair >> bit];
    const Element x = IS_INVERSE ? inverse_butterfly(a->x, b->x, root, roots.field) : forward_butterfly(a->x, b->x, root, roots.field);
    const Element y = IS_INVERSE ? inverse_butterfly(a->y, b->y, root, roots.field) : forward_butterfly(a->y, b->y, root, roots.field);
    a->x = x.x;
    b->x = x.y;
    a->y = y.x;
    b->y = y.y;
  }
}

FUNCTION void forward_levels(Element* values, int levels, uint block, Roots roots) {
  level(values, 3, levels, block, roots);
  level(values, 2, levels, block, roots);
  level(values, 1, levels, block, roots);
  level(values, 0, levels, block, roots);
}

FUNCTION void inverse_levels(Element* values, int levels, uint block, Roots roots) {
  level(values, 0, levels, block, roots);
  level(values, 1, levels, block, roots);
  level(values, 2, levels, block, roots);
  level(values, 3, levels, block, roots);
}

#include "group/tree_pass.cl"

KERNEL faltung_ntt_pass(GLOBAL Element* rows, Index offset, uint row_bits, uint low_bit, GLOBAL const uint* RESTRICT tables,
                        uint table_length, GLOBAL const Field* RESTRICT fields, uint odd) {
  DECLARE_SHARED(Part, shared);
  const uint channel = row_of_group(row_bits) / odd;
  const Roots roots = {tables + (Index)(2 * channel + IS_INVERSE) * table_length, fields[channel]};
  tree_pass(rows + offset, row_bits, low_bit, shared, roots);
}
