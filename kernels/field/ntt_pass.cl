// A pass of number-theoretic transforms, with `odd` rows a prime. An element is two neighbouring residues.
//
// Residues stay below twice a bound on the way forward, and below it on the way back (Harvey's butterflies).
// The bound is the prime, or with IS_LAZY twice the prime, which leaves one reduction in each butterfly.
// Takes: IS_INVERSE, IS_LAZY, REGISTER_BITS, REAL_TYPE.

#include "arith/modular.cl"

typedef REAL_TYPE Part;
typedef PAIR_OF(uint) Element;

typedef struct {
  GLOBAL const uint* table;  // The quotients of T[b], or of its inverse.
  uint prime;
} Roots;

#include "group/exchange.cl"

// Shoup's form of a root t, whose quotient is t 2^32 / p rounded down.
typedef struct {
  uint value, quotient;
} Root;

// Below twice the prime, for any factor.
FUNCTION uint shoup_product(uint factor, Root root, uint prime) {
  return factor * root.value - mul_hi(factor, root.quotient) * prime;
}

FUNCTION Element forward_butterfly(uint a, uint b, Root root, uint prime) {
  const uint bound = prime << IS_LAZY;
  const uint product =
      IS_LAZY ? shoup_product(b, root, prime) : reduced_once(shoup_product(b, root, prime), prime);
  Element both;
  a = reduced_once(a, bound);
  both.x = a + product;
  both.y = a - product + bound;
  return both;
}

FUNCTION Element inverse_butterfly(uint a, uint b, Root root, uint prime) {
  const uint bound = prime << IS_LAZY;
  const uint product = shoup_product(a - b + bound, root, prime);
  Element both;
  both.x = reduced_once(a + b, bound);
  both.y = IS_LAZY ? product : reduced_once(product, prime);
  return both;
}

FUNCTION void level(Element* values, int bit, int levels, uint block, Roots roots) {
  if (bit >= levels) return;
  GLOBAL const uint* const own = roots.table + (block << (REGISTER_BITS - 1 - bit));
  UNROLLED_FOR (int pair = 0; pair < VALUES / 2; ++pair) {
    Element* const a = values + pair + (pair >> bit << bit);
    Element* const b = a + (1 << bit);
    const Root root = {mul_hi(own[pair >> bit], roots.prime) + 1, own[pair >> bit]};
    const Element x = IS_INVERSE ? inverse_butterfly(a->x, b->x, root, roots.prime)
                                 : forward_butterfly(a->x, b->x, root, roots.prime);
    const Element y = IS_INVERSE ? inverse_butterfly(a->y, b->y, root, roots.prime)
                                 : forward_butterfly(a->y, b->y, root, roots.prime);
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

KERNEL faltung_field_ntt_pass(GLOBAL Element* rows, Index offset, uint row_bits, uint low_bit,
                              GLOBAL const uint* RESTRICT tables, uint table_length,
                              GLOBAL const Field* RESTRICT fields, uint odd) {
  DECLARE_SHARED(Part, shared);
  const uint channel = row_of_group(row_bits) / odd;
  const Roots roots = {tables + (Index)(2 * channel + IS_INVERSE) * table_length, fields[channel].modulus};
  tree_pass(rows + offset, row_bits, low_bit, shared, roots);
}
