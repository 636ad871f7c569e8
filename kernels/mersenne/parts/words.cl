// How a residue is stored: as points of two words, each a digit plus half its range, and a carry to the next
// point. A word's fraction is how far it starts past its ideal place, in bits times the number of words.
// Takes: SHORT_BITS.

typedef struct {
  uint count;
  uint short_bits;  // The exponent over the count.
  uint long_count;  // The remainder. So many words have one more bit.
} Words;

// A GPU gains from a constant, while a CPU would rather share the program among exponents.
FUNCTION uint short_bits(Words words) { return SHORT_BITS != 0 ? SHORT_BITS : words.short_bits; }
FUNCTION bool is_long(uint fraction, Words words) { return fraction < words.long_count; }
FUNCTION long half_range(bool is_long, Words words) {
  return is_long ? 1L << short_bits(words) : 1L << (short_bits(words) - 1);
}
FUNCTION long low_bits(long value, bool is_long, Words words) {
  return value & (is_long ? (2L << short_bits(words)) - 1 : (1L << short_bits(words)) - 1);
}
FUNCTION long high_bits(long value, bool is_long, Words words) {
  return value >> (short_bits(words) + (is_long ? 1 : 0));
}

// Leaves the second word with all that the carry brings it.
FUNCTION PAIR_OF(long) with_carry(PAIR_OF(long) pair, long carry, bool is_long, Words words) {
  pair.x += carry;
  pair.y += high_bits(pair.x, is_long, words);
  pair.x = low_bits(pair.x, is_long, words);
  return pair;
}

// The points' carries, then the words' low 32 bits, then their top 8.
#define LOW_PARTS(state, points) ((GLOBAL PAIR_OF(uint)*)((state) + (points)))
#define TOP_PARTS(state, points) ((GLOBAL ushort*)((state) + 2 * (Index)(points)))

FUNCTION PAIR_OF(long) load_words(GLOBAL const long* state, uint points, uint point) {
  const PAIR_OF(uint) low = LOW_PARTS(state, points)[point];
  const uint top = TOP_PARTS(state, points)[point];
  PAIR_OF(long) words;
  words.x = (long)(top & 255) << 32 | low.x;
  words.y = (long)(top >> 8) << 32 | low.y;
  return words;
}

FUNCTION void store_words(GLOBAL long* state, uint points, uint point, long even, long odd, long carry) {
  PAIR_OF(uint) low;
  low.x = even;
  low.y = odd;
  state[point] = carry;
  LOW_PARTS(state, points)[point] = low;
  TOP_PARTS(state, points)[point] = (uint)(even >> 32) | (uint)(odd >> 32) << 8;
}
