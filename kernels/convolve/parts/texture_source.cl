// The input, read through the texture unit in texels of TEXEL_ELEMENTS elements. They come as raw bits or, if
// NORMALIZED, converted by the unit, and Input is then float whatever is stored.
// Takes: NORMALIZED, STORED_IS_SIGNED, TEXEL_ELEMENTS, INPUT_BITS_TYPE.

#define SOURCE TEXTURE

// Names one element, and moves by adding elements to it.
typedef uint Cursor;

FUNCTION Cursor cursor_at(SOURCE source, Index offset) { return (Cursor)offset; }

FUNCTION Input from_bits(ulong bits) {
  union {
    INPUT_BITS_TYPE bits;
    Input stored;
  } element;
  element.bits = (INPUT_BITS_TYPE)bits;
  return element.stored;
}

// The unit gives the unsigned value over the largest one, to within 1.5 ulp. Its signed conversion is of no
// use, because that clamps the most negative value. Adding 2^23 rounds to the integer and leaves it in the
// low bits, where flipping the sign bit turns two's complement into an offset.
FUNCTION Input from_fraction(float fraction) {
  const INPUT_BITS_TYPE largest = (INPUT_BITS_TYPE)~0UL;
  const uint sign_bit = STORED_IS_SIGNED ? (uint)(largest / 2 + 1) : 0u;
  union {
    float value;
    uint bits;
  } whole;
  whole.value = fma(fraction, (float)largest, 0x1p23f);
  whole.bits ^= sign_bit;
  return (Input)(whole.value - (0x1p23f + (float)sign_bit));
}

#define CHANNEL(texel, number) \
  ((number) < 2 ? ((number) == 0 ? texel.x : texel.y) : (number) == 2 ? texel.z : texel.w)

FUNCTION Input read_stored(SOURCE source, Cursor cursor) {
  const int index = (int)(cursor / TEXEL_ELEMENTS);
  const int channel = (int)(cursor % TEXEL_ELEMENTS);
  if (NORMALIZED) {
    const QUAD_OF(float) texel = fetch_fractions(source, index);
    return from_fraction(CHANNEL(texel, channel));
  }
  const QUAD_OF(uint) texel = fetch_channels(source, index);
  return from_bits(sizeof(Input) == 8 ? join_channels(texel) : CHANNEL(texel, channel));
}

// A branch around a fetch and the work on its result would wait for each fetch before it starts the next.
FUNCTION void read_if(bool is_wanted, SOURCE source, Cursor cursor, Input* stored) {
  if (is_wanted || NORMALIZED || TEXEL_ELEMENTS > 1) *stored = read_stored(source, is_wanted ? cursor : 0u);
}

FUNCTION bool starts_a_quad(Cursor cursor) { return TEXEL_ELEMENTS == 4 && cursor % 4 == 0; }

FUNCTION InputQuad read_quad(SOURCE source, Cursor cursor) {
  InputQuad quad;
  if (NORMALIZED) {
    const QUAD_OF(float) texel = fetch_fractions(source, (int)(cursor / 4));
    quad.x = from_fraction(texel.x);
    quad.y = from_fraction(texel.y);
    quad.z = from_fraction(texel.z);
    quad.w = from_fraction(texel.w);
  } else {
    const QUAD_OF(uint) texel = fetch_channels(source, (int)(cursor / 4));
    quad.x = from_bits(texel.x);
    quad.y = from_bits(texel.y);
    quad.z = from_bits(texel.z);
    quad.w = from_bits(texel.w);
  }
  return quad;
}
