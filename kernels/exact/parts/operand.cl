// An operand's terms as residues, at their places in the line of the full convolution.

#include "arith/modular.cl"

typedef struct {
  Index offset;
  ulong modulus;  // The problem's, or zero.
  uint term_bytes, is_signed;
  uint depth, height, width;
  uint full_height, full_width;
  uint is_line;
} Source;

// A modulus that the terms are convolved by.
typedef struct {
  Field field;
  uint powers[2];  // 2^32 and 2^64.
} Modulus;

FUNCTION ulong read_term(GLOBAL const uchar* terms, Source source, uint place) {
  uint index = place;
  bool exists = place < source.width;
  if (!source.is_line) {
    const uint row = place / source.full_width, x = place % source.full_width;
    const uint z = row / source.full_height, y = row % source.full_height;
    index = (z * source.height + y) * source.width + x;
    exists = z < source.depth && y < source.height && x < source.width;
  }
  if (!exists) return 0;
  terms += source.offset;
  if (source.term_bytes == 8) return ((GLOBAL const ulong*)terms)[index];
  if (source.term_bytes == 4) return ((GLOBAL const uint*)terms)[index];
  return source.term_bytes == 2 ? ((GLOBAL const ushort*)terms)[index] : terms[index];
}

// With a modulus, a term counts as its residue from 0 up, and is not negative.
FUNCTION ulong magnitude_of(ulong bits, Source source, bool* is_negative) {
  const ulong sign = source.is_signed ? bits & 1UL << (8 * source.term_bytes - 1) : 0;
  ulong magnitude = sign != 0 ? 2 * sign - bits : bits;
  *is_negative = sign != 0 && source.modulus == 0;
  if (source.modulus == 0) return magnitude;
  if (magnitude >= source.modulus) magnitude %= source.modulus;
  return sign != 0 && magnitude != 0 ? source.modulus - magnitude : magnitude;
}

FUNCTION uint narrow_residue(ulong bits, Source source, Modulus modulus) {
  bool is_negative;
  const ulong magnitude = magnitude_of(bits, source, &is_negative);
  const uint residue = plus(times((uint)magnitude, modulus.powers[0], modulus.field),
                            times((uint)(magnitude >> 32), modulus.powers[1], modulus.field), modulus.field);
  return is_negative ? minus(0U, residue, modulus.field) : residue;
}

// Modulo 2^61 - 1.
FUNCTION ulong wide_residue(ulong bits, Source source, Modulus modulus) {
  bool is_negative;
  const ulong residue = folded(magnitude_of(bits, source, &is_negative));
  return is_negative ? minus(0UL, residue, modulus.field) : residue;
}
