// Pairs a + b i with i^2 = -1, modulo 2^31 - 1 or 2^61 - 1, as the type of their parts says.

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
  return below(below((uint)(sum >> 31), M31) + ((uint)sum & M31), M31);
}

// Times 2^bits, since 2 has order 31 or 61.
FUNCTION uint rotated(uint value, int bits) { return (value << bits & M31) | value >> (31 - bits); }
FUNCTION ulong rotated(ulong value, int bits) { return (value << bits & M61) + (value >> (61 - bits)); }

FUNCTION Element make_element(Part x, Part y) {
  Element element;
  element.x = x;
  element.y = y;
  return element;
}

FUNCTION Part negated(Part value) { return minus((Part)0, value, mersenne_field()); }
FUNCTION Element add(Element a, Element b) {
  return make_element(plus(a.x, b.x, mersenne_field()), plus(a.y, b.y, mersenne_field()));
}
FUNCTION Element subtract(Element a, Element b) {
  return make_element(minus(a.x, b.x, mersenne_field()), minus(a.y, b.y, mersenne_field()));
}
FUNCTION Element conjugate(Element a) { return make_element(a.x, negated(a.y)); }
FUNCTION Element swapped(Element a) { return make_element(a.y, a.x); }
FUNCTION Element quarter_turn(Element a) { return make_element(negated(a.y), a.x); }

// Times the eighth root 2^((q - 1) / 2) (1 + i), which takes no product.
FUNCTION Element eighth_turn(Element a) {
  return make_element(rotated(minus(a.x, a.y, mersenne_field()), (int)FIELD_BITS / 2),
                      rotated(plus(a.x, a.y, mersenne_field()), (int)FIELD_BITS / 2));
}

FUNCTION Element mul(Element a, Element b) {
  return make_element(sum_of_products(a.x, b.x, a.y, negated(b.y)), sum_of_products(a.x, b.y, a.y, b.x));
}

FUNCTION Element scaled(Element a, Part factor) {
  return make_element(sum_of_products(a.x, factor, (Part)0, (Part)0),
                      sum_of_products(a.y, factor, (Part)0, (Part)0));
}
