// The input, read through the texture unit. Texels are fetched as raw bits, because the unit's own conversion
// of signed integers clamps the most negative value.

#define SOURCE TEXTURE

// Names one element, and moves by adding elements to it.
typedef uint Cursor;

FUNCTION Cursor cursor_at(SOURCE source, Index offset) { return (Cursor)offset; }

FUNCTION Input read_stored(SOURCE source, Cursor cursor) {
  union {
    INPUT_BITS_TYPE bits;
    Input stored;
  } texel;
  texel.bits = (INPUT_BITS_TYPE)fetch_texel(source, (int)cursor);
  return texel.stored;
}

// Texels are single elements, so quads gain nothing.
FUNCTION bool starts_a_quad(Cursor cursor) { return false; }

FUNCTION InputQuad read_quad(SOURCE source, Cursor cursor) {
  InputQuad quad;
  quad.x = read_stored(source, cursor);
  quad.y = read_stored(source, cursor + 1);
  quad.z = read_stored(source, cursor + 2);
  quad.w = read_stored(source, cursor + 3);
  return quad;
}
