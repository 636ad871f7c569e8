// Arrays of an integer type that is known only at run time, so that all types share one program.

typedef struct {
  ulong magnitude;
  bool is_negative;
} AnyInteger;

FUNCTION ulong load_bits(GLOBAL const uchar* values, Index index, int bytes) {
  if (bytes == 8) return ((GLOBAL const ulong*)values)[index];
  if (bytes == 4) return ((GLOBAL const uint*)values)[index];
  return bytes == 2 ? ((GLOBAL const ushort*)values)[index] : values[index];
}

FUNCTION AnyInteger integer_of(ulong bits, int bytes, int is_signed) {
  const ulong sign_bit = (ulong)is_signed << (8 * bytes - 1);
  const bool is_negative = (bits & sign_bit) != 0;
  const AnyInteger integer = {is_negative ? 2 * sign_bit - bits : bits, is_negative};
  return integer;
}

FUNCTION AnyInteger load_integer(GLOBAL const uchar* values, Index index, int bytes, int is_signed) {
  return integer_of(load_bits(values, index, bytes), bytes, is_signed);
}
