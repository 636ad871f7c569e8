// The narrow field of a Mersenne transform: pairs x + y i modulo 2^31 - 1, each from 0 to the modulus itself.

#define REAL_TYPE uint
#include "arith/galois.cl"
#include "dialect/hints.cl"

typedef Element Narrow;

// Whether a stored point is reduced, or may be lazily reduced. Only M61 has the spare bits to tell them
// apart.
#define REDUCED true
#define LAZY false

FUNCTION Narrow as_value(Narrow point, bool is_reduced) { return point; }
FUNCTION Narrow as_point(Narrow a, bool is_reduced) { return a; }
FUNCTION Narrow reduced(Narrow a) { return a; }

// Factors are doubled, so that the words of a product are its quotient and twice its remainder by 2^31.
FUNCTION uint from_product(ulong doubled) {
  return reduced_once((uint)(doubled >> 32) + ((uint)doubled >> 1), M31);
}
FUNCTION uint from_two_products(ulong doubled) {
  return reduced_once(reduced_once((uint)(doubled >> 32), M31) + ((uint)doubled >> 1), M31);
}

FUNCTION Narrow twiddled(Narrow a, Narrow root, bool is_inverse) {
  const uint sine = is_inverse ? 2 * M31 - root.y : root.y;
  return make_element(from_two_products(multiply_add(a.y, 2 * M31 - sine, (ulong)a.x * root.x)),
                      from_two_products(multiply_add(a.y, root.x, (ulong)a.x * sine)));
}

FUNCTION Narrow scaled(Narrow a, uint factor) {
  return make_element(from_product((ulong)a.x * factor), from_product((ulong)a.y * factor));
}
FUNCTION Narrow sine_scaled(Narrow a, uint factor) { return scaled(a, factor); }
FUNCTION Narrow product(Narrow a, Narrow b) { return twiddled(a, make_element(2 * b.x, 2 * b.y), false); }

FUNCTION Narrow root_power(GLOBAL const Narrow* roots, int step, int power) { return roots[power * step]; }

FUNCTION Narrow squared(Narrow a) {
  return make_element(from_two_products((ulong)(a.x + a.y) * (2 * minus(a.x, a.y, mersenne_field()))),
                      from_two_products((ulong)(2 * a.x) * (2 * a.y)));
}

// Of a digit within 2^41, which this multiple of the modulus makes positive.
FUNCTION uint as_narrow_part(long digit) {
  const ulong positive = digit + ((ulong)M31 << 11);
  return reduced_once(((uint)positive & M31) + (uint)(positive >> 31), M31);
}
