// Signs for residues modulo an odd number below 2^31.

#include "arith/modular.cl"

FUNCTION uint negated_if(bool condition, uint a, Field field) { return condition ? minus(0U, a, field) : a; }

// The residue of least magnitude. Eight products of such fit a long.
FUNCTION int centred(uint a, Field field) { return (int)(a > field.modulus / 2 ? a - field.modulus : a); }

// Montgomery's value / 2^32, for magnitudes below the modulus times 2^32.
FUNCTION uint reduced_signed(long value, Field field) {
  const uint high = (uint)(value >> 32);
  return minus(min(high, high + field.modulus), mul_hi((uint)value * field.inverse, field.modulus), field);
}
