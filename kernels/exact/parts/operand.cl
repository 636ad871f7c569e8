// An operand's terms as residues, at their places in the line of the full convolution.

#include "arith/modular.cl"
#include "exact/parts/any_integer.cl"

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
  return exists ? load_bits(terms + source.offset, index, source.term_bytes) : 0;
}

// With a modulus, a term counts as its residue from 0 up.
FUNCTION AnyInteger term_of(ulong bits, Source source) {
  AnyInteger term = integer_of(bits, source.term_bytes, source.is_signed);
  if (source.modulus == 0) return term;
  if (term.magnitude >= source.modulus) term.magnitude %= source.modulus;
  if (term.is_negative && term.magnitude != 0) term.magnitude = source.modulus - term.magnitude;
  term.is_negative = false;
  return term;
}

FUNCTION uint narrow_residue(ulong bits, Source source, Modulus modulus) {
  const AnyInteger term = term_of(bits, source);
  const Field field = modulus.field;
  const uint residue = plus(times((uint)term.magnitude, modulus.powers[0], field),
                            times((uint)(term.magnitude >> 32), modulus.powers[1], field), field);
  return term.is_negative ? minus(0U, residue, field) : residue;
}

// Modulo 2^61 - 1.
FUNCTION ulong wide_residue(ulong bits, Source source, Modulus modulus) {
  const AnyInteger term = term_of(bits, source);
  return term.is_negative ? minus(0UL, folded(term.magnitude), modulus.field) : folded(term.magnitude);
}
