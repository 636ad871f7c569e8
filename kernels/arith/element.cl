// Conversion from the stored input type to the type of the sums, and from that to the stored output type.
// Takes: INPUT_TYPE, OUTPUT_TYPE, REAL_TYPE.

typedef INPUT_TYPE Input;
typedef OUTPUT_TYPE Output;
typedef REAL_TYPE Real;
typedef QUAD_OF(INPUT_TYPE) InputQuad;
typedef QUAD_OF(OUTPUT_TYPE) OutputQuad;
typedef QUAD_OF(REAL_TYPE) RealQuad;

#define OUTPUT_MAX (~0UL >> (64 - 8 * sizeof(Output) + OUTPUT_IS_SIGNED))
#define OUTPUT_MIN (OUTPUT_IS_SIGNED ? -(long)(OUTPUT_MAX >> !OUTPUT_IS_SIGNED) - 1 : 0L)

FUNCTION Real to_real(Input stored) {
  if (INPUT_IS_HALF) return half_bits_to_float((ushort)stored);
  if (INPUT_IS_BOOL) return stored != 0;
  return (Real)stored;
}

// Half to even, saturating, and 0 for NaN.
FUNCTION Output round_to_output(Real value) {
  if (OUTPUT_MAX <= 0x7fffffff)
    return (Output)min(max(round_to_int(value), (int)OUTPUT_MIN), (int)OUTPUT_MAX);
  const Real whole = rint(value);
  if (whole >= (Real)OUTPUT_MAX) return (Output)OUTPUT_MAX;
  if (whole <= (Real)OUTPUT_MIN) return (Output)OUTPUT_MIN;
  return whole == whole ? (Output)whole : (Output)0;
}

FUNCTION Output to_output(Real value) {
  if (OUTPUT_IS_HALF) return (Output)to_half_bits(value);
  if (OUTPUT_IS_BOOL) return value > (Real)0.5f;
  if (OUTPUT_IS_INTEGER) return round_to_output(value);
  return (Output)value;
}

FUNCTION RealQuad to_reals(InputQuad stored) {
  RealQuad values;
  values.x = to_real(stored.x);
  values.y = to_real(stored.y);
  values.z = to_real(stored.z);
  values.w = to_real(stored.w);
  return values;
}

FUNCTION OutputQuad to_outputs(const Real* values) {
  OutputQuad stored;
  stored.x = to_output(values[0]);
  stored.y = to_output(values[1]);
  stored.z = to_output(values[2]);
  stored.w = to_output(values[3]);
  return stored;
}

FUNCTION void unpack_quad(RealQuad quad, Real* values) {
  values[0] = quad.x;
  values[1] = quad.y;
  values[2] = quad.z;
  values[3] = quad.w;
}
