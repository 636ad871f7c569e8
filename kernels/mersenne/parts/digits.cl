// From a tile's sums to words, and from words to a tile's weighted digits.
// Takes: HAS_NARROW, ODD.

#include "mersenne/parts/columns.cl"
#include "mersenne/parts/words.cl"

// A word's weight is its row's times its column's. Each column has a second entry, for where their fractions
// pass a whole bit.
typedef struct __attribute__((aligned(16))) {
  uint fraction;
  uint narrow;
  WidePart wide;
} Weight;

// What a Lucas-Lehmer step subtracts from the words of one point.
typedef struct {
  long even, odd, point;
} Decrement;

// Of a point's two words, their columns' entries in x and y and their fractions in z and w. It serves both
// directions.
typedef QUAD_OF(uint) Place;

// After the rows' entries each column has four: two words, with two entries each.
FUNCTION Place place_of(GLOBAL const Weight* weights, uint tile, uint position, Words words) {
  const uint entry = ODD * ROWS + 4 * (tile * COLUMNS + position % COLUMNS),
             row = weights[position / COLUMNS].fraction;
  const uint even = row + weights[entry].fraction, odd = row + weights[entry + 2].fraction;
  Place place;
  place.x = even < words.count ? entry : entry + 1;
  place.y = odd < words.count ? entry + 2 : entry + 3;
  place.z = reduced_once(even, words.count);
  place.w = reduced_once(odd, words.count);
  return place;
}

FUNCTION uint column_entry(Place place, int side) { return side == 0 ? place.x : place.y; }
FUNCTION bool is_word_long(Place place, int side, Words words) {
  return is_long(side == 0 ? place.z : place.w, words);
}

// Splits quotient (2^31 - 1) + rest, which may have 92 bits, into a word and a carry.
FUNCTION long split_sum(long quotient, long rest, bool is_long, Words words, long* carry) {
  const uint first_shift = min(short_bits(words), 31U);
  rest += half_range(is_long, words) - quotient;
  *carry = (long)(((ulong)quotient << (31 - first_shift)) + (rest >> first_shift)) >>
           (short_bits(words) - first_shift + (is_long ? 1 : 0));
  return low_bits(((ulong)quotient << 31) + rest, is_long, words);
}

// Takes a carry in, and leaves one. `worst` keeps the largest round-off.
FUNCTION PAIR_OF(long) unweight_and_carry(SHARED const Wide* wide_tile, SHARED const Narrow* narrow_tile,
                                          GLOBAL const Weight* weights, uint tile, uint position, Place place,
                                          Words words, Decrement decrement, long* carry, float* worst) {
  const Wide sums = wide_tile[swizzled(position)];
  const Narrow residues = HAS_NARROW ? narrow_tile[swizzled(position)] : make_element(0, 0);
  const Weight row = weights[position / COLUMNS];
  long parts[2];
  UNROLLED_FOR (int side = 0; side < 2; ++side) {
    GLOBAL const Weight* const column = weights + column_entry(place, side);
    const WidePart sum = weighted(side == 0 ? sums.x : sums.y, row.wide, column->wide);
    const uint residue = weighted(side == 0 ? residues.x : residues.y, row.narrow, column->narrow);
    if (position == (uint)decrement.point - tile * POINTS)
      *carry -= side == 0 ? decrement.even : decrement.odd;
    if (HAS_NARROW) {
      const WidePart quotient = crt_quotient(sum, residue);
      *worst = fmax(*worst, round_off(quotient));
      parts[side] = split_sum(nearest_integer(quotient), residue + *carry, is_word_long(place, side, words),
                              words, carry);
    } else {
      parts[side] =
          split_sum(0, nearest_integer(sum) + *carry, is_word_long(place, side, words), words, carry);
    }
  }
  PAIR_OF(long) pair;
  pair.x = parts[0];
  pair.y = parts[1];
  return pair;
}

// As an integer, for which there is an atomic maximum.
FUNCTION void report_round_off(GLOBAL uint* thousandths, float worst) {
  if (!WIDE_ROOTS_ARE_REAL && (uint)(worst * 1000) > peek(thousandths))
    atomic_max(thousandths, (uint)(worst * 1000));
}

FUNCTION void weight_words(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile, GLOBAL const Weight* weights,
                           uint position, Place place, PAIR_OF(long) pair, Words words) {
  const Weight row = weights[position / COLUMNS];
  WidePart wide[2];
  uint narrow[2];
  UNROLLED_FOR (int side = 0; side < 2; ++side) {
    GLOBAL const Weight* const column = weights + column_entry(place, side);
    const long digit = (side == 0 ? pair.x : pair.y) - half_range(is_word_long(place, side, words), words);
    wide[side] = weighted(as_wide_part(digit), row.wide, column->wide);
    narrow[side] = weighted(as_narrow_part(digit), row.narrow, column->narrow);
  }
  wide_tile[swizzled(position)] = make_wide(wide[0], wide[1]);
  if (HAS_NARROW) narrow_tile[swizzled(position)] = make_element(narrow[0], narrow[1]);
}
