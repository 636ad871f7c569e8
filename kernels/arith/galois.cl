// Pairs a + b i with i^2 = -1, modulo 2^31 - 1 or 2^61 - 1, as the type of their parts says. A part of 31
// bits may be the modulus itself, so that a negation is one subtraction.
// Takes: REAL_TYPE.

#include "arith/modular.cl"

typedef REAL_TYPE Part;
typedef PAIR_OF(REAL_TYPE) Element;

#define M31 0x7fffffffU
#define FIELD_BITS (sizeof(Part) == 4 ? 31 : 61)

FUNCTION Field mersenne_field() {
  const Field field = {M31, 0};
  return field;
}

FUNCTION uint sum_of_products(uint a, uint b, uint c, uint d) {
  const ulong sum = (ulong)a * b + (ulong)c * d;
  return reduced_once(reduced_once((uint)(sum >> 31), M31) + ((uint)sum & M31), M31);
}

FUNCTION uint negated(uint value) { return M31 - value; }
FUNCTION ulong negated(ulong value) { return minus(0UL, value, mersenne_field()); }

// Times 2^bits, since 2 has order 31 or 61.
FUNCTION uint rotated(uint value, int bits) { return (value << bits & M31) | value >> (31 - bits); }
FUNCTION ulong rotated(ulong value, int bits) { return (value << bits & M61) + (value >> (61 - bits)); }

FUNCTION Element make_element(Part x, Part y) {
  Element element;
  element.x = x;
  element.y = y;
  return element;
}

FUNCTION Element add(Element a, Element b) {
  return make_element(plus(a.x, b.x, mersenne_field()), plus(a.y, b.y, mersenne_field()));
}
FUNCTION Element subtract(Element a, Element b) {
  return make_element(minus(a.x, b.x, mersenne_field()), minus(a.y, b.y, mersenne_field()));
}
FUNCTION Element conjugate(Element a) { return make_element(a.x, negated(a.y)); }
FUNCTION Element swapped(Element a) { return make_element(a.y, a.x); }
FUNCTION Element times_i(Element a) { return make_element(negated(a.y), a.x); }

// Times the eighth root 2^((q - 1) / 2) (1 + i), which takes no product.
FUNCTION Element times_eighth_root(Element a) {
  return make_element(rotated(minus(a.x, a.y, mersenne_field()), (int)FIELD_BITS / 2),
                      rotated(plus(a.x, a.y, mersenne_field()), (int)FIELD_BITS / 2));
}

FUNCTION Element mul(Element a, Element b) {
  return make_element(sum_of_products(a.x, b.x, a.y, negated(b.y)), sum_of_products(a.x, b.y, a.y, b.x));
}
