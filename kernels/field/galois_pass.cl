// A pass of the fast Galois transform. Three levels are one product for each value and a DFT of eight points,
// whose roots are only rotations. Entry 8 b + j of the table is T[4 b]^j.
// Takes: IS_INVERSE.

#include "arith/galois.cl"
#include "group/exchange.cl"

typedef GLOBAL const Element* RESTRICT Roots;

FUNCTION void apply_twiddles(Element* values, int levels, uint block, Roots roots) {
  Roots own = roots + ((Index)block << (6 - levels));
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const int power = low_bits(i, levels);
    if (power != 0) values[i] = mul(values[i], own[(i >> levels << 3) + (power << (3 - levels))]);
  }
}

// (a, b) becomes a + T[block] b and a - T[block] b. A product with i only chooses which parts meet.
FUNCTION void forward_butterfly(Element* a, Element* b, int block) {
  const Element twiddled = (block & 2) != 0 ? times_eighth_root(*b) : *b;
  const Element other = (block & 1) != 0 ? swapped(twiddled) : twiddled;
  const Element sum = add(*a, other), difference = subtract(*a, other);
  *a = make_element((block & 1) != 0 ? difference.x : sum.x, sum.y);
  *b = make_element((block & 1) != 0 ? sum.x : difference.x, difference.y);
}

// (a, b) becomes a + b and T[block] (a - b).
FUNCTION void backward_butterfly(Element* a, Element* b, int block) {
  const Element difference =
      (block & 1) != 0 ? subtract(make_element(b->y, a->x), make_element(a->y, b->x)) : subtract(*a, *b);
  *a = add(*a, *b);
  *b = (block & 2) != 0 ? times_eighth_root(difference) : difference;
}

FUNCTION void level(Element* values, int bit, int levels) {
  if (bit >= levels) return;
  UNROLLED_FOR (int pair = 0; pair < VALUES / 2; ++pair) {
    Element* const a = values + pair + (pair >> bit << bit);
    const int block = low_bits(pair >> bit, levels - 1 - bit);
    if (IS_INVERSE)
      backward_butterfly(a, a + (1 << bit), block);
    else
      forward_butterfly(a, a + (1 << bit), block);
  }
}

FUNCTION void forward_levels(Element* values, int levels, uint block, Roots roots) {
  apply_twiddles(values, levels, block, roots);
  level(values, 2, levels);
  level(values, 1, levels);
  level(values, 0, levels);
}

// With its parts swapped, a value is i times its conjugate, so the same roots act as their inverses.
FUNCTION void inverse_levels(Element* values, int levels, uint block, Roots roots) {
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = swapped(values[i]);
  level(values, 0, levels);
  level(values, 1, levels);
  level(values, 2, levels);
  apply_twiddles(values, levels, block, roots);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = swapped(values[i]);
}

#include "group/tree_pass.cl"

KERNEL faltung_field_galois_pass(GLOBAL Element* rows, uint row_bits, uint low_bit, Roots roots) {
  DECLARE_SHARED(Part, shared);
  tree_pass(rows, row_bits, low_bit, shared, roots);
}
