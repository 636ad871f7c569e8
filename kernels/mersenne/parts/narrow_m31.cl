// The narrow field of a Mersenne transform: pairs x + y i modulo 2^31 - 1, each from 0 to the modulus itself.

typedef PAIR_OF(uint) Narrow;

#define M31 0x7fffffffU

FUNCTION Narrow make_narrow(uint x, uint y) {
  Narrow point;
  point.x = x;
  point.y = y;
  return point;
}

FUNCTION Narrow opened(Narrow point, bool is_tidy) { return point; }
FUNCTION Narrow closed(Narrow a, bool is_tidy) { return a; }
FUNCTION Narrow tidied(Narrow a) { return a; }

FUNCTION uint narrow_difference(uint a, uint b) { return min(a - b, a - b + M31); }
FUNCTION uint narrow_rotated(uint part, uint bits) { return (part << bits & M31) | part >> (31 - bits); }

FUNCTION Narrow add(Narrow a, Narrow b) { return make_narrow(below(a.x + b.x, M31), below(a.y + b.y, M31)); }
FUNCTION Narrow subtract(Narrow a, Narrow b) {
  return make_narrow(narrow_difference(a.x, b.x), narrow_difference(a.y, b.y));
}
FUNCTION Narrow conjugate(Narrow a) { return make_narrow(a.x, M31 - a.y); }
FUNCTION Narrow quarter_turn(Narrow a) { return make_narrow(M31 - a.y, a.x); }

// Times the eighth root 2^15 (1 + i).
FUNCTION Narrow eighth_turn(Narrow a) {
  return make_narrow(narrow_rotated(narrow_difference(a.x, a.y), 15),
                     narrow_rotated(below(a.x + a.y, M31), 15));
}

// Factors are doubled, so that the words of a product are its quotient and twice its remainder by 2^31.
FUNCTION uint from_product(ulong doubled) { return below((uint)(doubled >> 32) + ((uint)doubled >> 1), M31); }
FUNCTION uint from_two_products(ulong doubled) {
  return below(below((uint)(doubled >> 32), M31) + ((uint)doubled >> 1), M31);
}

FUNCTION Narrow twisted(Narrow a, Narrow root, bool is_inverse) {
  const uint sine = is_inverse ? 2 * M31 - root.y : root.y;
  return make_narrow(from_two_products(multiply_add(a.y, 2 * M31 - sine, (ulong)a.x * root.x)),
                     from_two_products(multiply_add(a.y, root.x, (ulong)a.x * sine)));
}

FUNCTION Narrow scaled(Narrow a, uint factor) {
  return make_narrow(from_product((ulong)a.x * factor), from_product((ulong)a.y * factor));
}
FUNCTION Narrow sine_scaled(Narrow a, uint factor) { return scaled(a, factor); }
FUNCTION Narrow product(Narrow a, Narrow b) { return twisted(a, make_narrow(2 * b.x, 2 * b.y), false); }

FUNCTION Narrow root_power(GLOBAL const Narrow* roots, int step, int power) { return roots[power * step]; }

FUNCTION Narrow squared(Narrow a) {
  return make_narrow(from_two_products((ulong)(a.x + a.y) * (2 * narrow_difference(a.x, a.y))),
                     from_two_products((ulong)(2 * a.x) * (2 * a.y)));
}

FUNCTION uint weighted(uint part, uint row_weight, uint column_weight) {
  return narrow_rotated(part, below(row_weight + column_weight, 31));
}

// Of a digit within 2^41.
FUNCTION uint as_narrow_part(long digit) {
  const ulong positive = digit + ((ulong)M31 << 11);
  return below(((uint)positive & M31) + (uint)(positive >> 31), M31);
}
