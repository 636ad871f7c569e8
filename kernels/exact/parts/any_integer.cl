// Arrays of an integer type that is known only at run time, so that all types share one program.

typedef struct {
  ulong magnitude;
  bool is_negative;
} AnyInteger;

FUNCTION AnyInteger load_integer(GLOBAL const uchar* values, Index index, int bytes, int is_signed) {
  ulong bits;
  if (bytes == 1) {
    bits = values[index];
  } else if (bytes == 2) {
    bits = ((GLOBAL const ushort*)values)[index];
  } else if (bytes == 4) {
    bits = ((GLOBAL const uint*)values)[index];
  } else {
    bits = ((GLOBAL const ulong*)values)[index];
  }
  const ulong sign_bit = (ulong)is_signed << (8 * bytes - 1);
  const bool is_negative = (bits & sign_bit) != 0;
  const AnyInteger integer = {is_negative ? 2 * sign_bit - bits : bits, is_negative};
  return integer;
}
