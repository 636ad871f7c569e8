// Residues: uint modulo an odd number below 2^31, and ulong modulo 2^61 - 1.

typedef struct {
  uint modulus;
  uint inverse;  // Of the modulus, modulo 2^32.
} Field;

// A conditional subtraction, from below twice the bound to below it.
FUNCTION uint reduced_once(uint value, uint bound) { return min(value, value - bound); }

FUNCTION uint plus(uint a, uint b, Field field) { return reduced_once(a + b, field.modulus); }
FUNCTION uint minus(uint a, uint b, Field field) { return min(a - b, a - b + field.modulus); }
FUNCTION uint canonical(uint value, Field field) { return reduced_once(value, field.modulus); }

// Montgomery's value / 2^32, for values below the modulus times 2^32.
FUNCTION uint montgomery_reduced(ulong value, Field field) {
  return minus((uint)(value >> 32), mul_hi((uint)value * field.inverse, field.modulus), field);
}

// Of any a, and a residue b that carries 2^32.
FUNCTION uint times(uint a, uint b, Field field) { return montgomery_reduced((ulong)a * b, field); }

// Two words modulo a divisor that has its top bit set and is greater than the high one, after Moeller and
// Granlund. The reciprocal is (2^128 - 1) / divisor - 2^64.
FUNCTION ulong remainder_of(ulong high, ulong low, ulong divisor, ulong reciprocal) {
  const ulong fraction = high * reciprocal + low;
  const ulong quotient = mul_hi(high, reciprocal) + high + (fraction < low) + 1;
  ulong rest = low - quotient * divisor;
  if (rest > fraction) rest += divisor;
  return rest >= divisor ? rest - divisor : rest;
}

// Residues of 61 bits may be up to 7 more than the modulus, until they are made canonical.
#define M61 0x1fffffffffffffffUL

FUNCTION ulong folded(ulong value) { return (value & M61) + (value >> 61); }
FUNCTION ulong plus(ulong a, ulong b, Field field) { return folded(a + b); }
FUNCTION ulong minus(ulong a, ulong b, Field field) { return folded(a + (2 * M61 - b)); }
FUNCTION ulong canonical(ulong value, Field field) { return value >= M61 ? value - M61 : value; }

// a b + c d. In halves of 31 and 30 bits the sums of products need no carries, and 2^62 is 2.
FUNCTION ulong sum_of_products(ulong a, ulong b, ulong c, ulong d) {
  const uint a0 = a & 0x7fffffff, b0 = b & 0x7fffffff, c0 = c & 0x7fffffff, d0 = d & 0x7fffffff;
  const uint a1 = a >> 31, b1 = b >> 31, c1 = c >> 31, d1 = d >> 31;
  const ulong middle = (ulong)a0 * b1 + (ulong)a1 * b0 + (ulong)c0 * d1 + (ulong)c1 * d0;
  return folded((middle >> 30) + (ulong)((uint)middle & 0x3fffffff) * 0x80000000U + (ulong)a0 * b0 +
                (ulong)c0 * d0 + (ulong)a1 * (2 * b1) + (ulong)c1 * (2 * d1));
}

FUNCTION ulong times(ulong a, ulong b, Field field) { return sum_of_products(a, b, 0UL, 0UL); }
