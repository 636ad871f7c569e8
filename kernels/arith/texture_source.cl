// The input, read through the texture unit. Texels are fetched as raw bits, because the unit's own conversion
// of signed integers clamps the most negative value.

#define SOURCE TEXTURE

FUNCTION Input read_stored(SOURCE source, Index first, int offset) {
  union {
    INPUT_BITS_TYPE bits;
    Input stored;
  } texel;
  texel.bits = (INPUT_BITS_TYPE)fetch_texel(source, (int)first + offset);
  return texel.stored;
}

// The unit does not care for alignment.
FUNCTION bool starts_a_quad(SOURCE source, Index first) { return false; }

FUNCTION InputQuad read_quad(SOURCE source, Index first, int offset) {
  InputQuad quad;
  quad.x = read_stored(source, first, offset);
  quad.y = read_stored(source, first, offset + 1);
  quad.z = read_stored(source, first, offset + 2);
  quad.w = read_stored(source, first, offset + 3);
  return quad;
}
