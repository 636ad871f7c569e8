// A magnitude's level is its top 32 bits. Levels are ordered like magnitudes, with NaN above infinity, and
// atomic operations take them.

#define LEVEL_WORD (sizeof(Real) / 4 - 1)
#define LEVEL_FRACTION_BITS (sizeof(Real) == 4 ? 23 : 20)
#define EXPONENT_BIAS (sizeof(Real) == 4 ? 127 : 1023)
#define INFINITE_LEVEL ((2U * EXPONENT_BIAS + 1) << LEVEL_FRACTION_BITS)

// Magnitudes are sorted into bins by their exponent, of which float64 takes four to a bin.
#define BIN_EXPONENTS (sizeof(Real) == 4 ? 1 : 4)

typedef union {
  Real value;
  uint words[LEVEL_WORD + 1];
} RealWords;

FUNCTION uint top_word(Real value) {
  RealWords real;
  real.value = value;
  return real.words[LEVEL_WORD];
}

FUNCTION uint level_of(Real value) { return top_word(value) & 0x7fffffffU; }

FUNCTION uint raised_level(uint level, Real value) {
  return sizeof(Real) == 4 ? raised_magnitude(level, top_word(value)) : max(level, level_of(value));
}

FUNCTION Real magnitude_at(uint level) {
  RealWords real;
  real.words[0] = 0;
  real.words[LEVEL_WORD] = level;
  return real.value;
}

// The nearest power of two that is a normal number.
FUNCTION Real two_to(int exponent) {
  return magnitude_at((uint)min(max(exponent + EXPONENT_BIAS, 1), 2 * EXPONENT_BIAS) << LEVEL_FRACTION_BITS);
}

// In two steps, since the factor may be out of range where the product is not.
FUNCTION Real times_two_to(Real value, int exponent) {
  return value * two_to(exponent / 2) * two_to(exponent - exponent / 2);
}
