// From a tile's sums to words, and from words to a tile's weighted digits.
// Takes: HAS_NARROW, ODD.

#include "mersenne/parts/columns.cl"
#include "mersenne/parts/words.cl"

// A word's weight is its row's times its column's, and twice that unless their fractions pass a whole bit. It
// also divides by the transform's gain. A product then has that factor once, so the weight's inverse removes
// it.
typedef struct __attribute__((aligned(16))) {
  uint fraction;
  uint narrow;  // The exponent of a power of two.
  WideWeight wide;
} Weight;

// What a Lucas-Lehmer step subtracts from the words of one point.
typedef struct {
  long even, odd, point;
} Decrement;

// Of a point's even or odd word. The rows' entries come first.
FUNCTION Weight weight_of(GLOBAL const Weight* weights, uint tile, uint position, int side, Words words) {
  const Weight row = weights[position / COLUMNS];
  const Weight column = weights[ODD * ROWS + 2 * (tile * COLUMNS + position % COLUMNS) + side];
  const uint is_doubled = (row.fraction + column.fraction - words.count) >> 31;
  Weight weight;
  weight.fraction = reduced_once(row.fraction + column.fraction, words.count);
  weight.narrow = reduced_once(row.narrow + column.narrow + is_doubled, 31);
  weight.wide = joined_weights(row.wide, column.wide, is_doubled);
  return weight;
}

FUNCTION void find_weights(Weight* own, GLOBAL const Weight* weights, uint tile, uint position, Words words) {
  UNROLLED_FOR (int side = 0; side < 2; ++side) own[side] = weight_of(weights, tile, position, side, words);
}

FUNCTION void weight_digits(Wide* wide, Narrow* narrow, const Weight* own, long even, long odd) {
  *wide = make_wide(weighted(as_wide_part(even), own[0].wide), weighted(as_wide_part(odd), own[1].wide));
  *narrow = make_element(rotated(as_narrow_part(even), (int)own[0].narrow),
                         rotated(as_narrow_part(odd), (int)own[1].narrow));
}

// From the sums, if the point lies in this tile.
FUNCTION void subtract_decrement(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile,
                                 GLOBAL const Weight* weights, uint tile, Decrement decrement, Words words) {
  const uint position = (uint)decrement.point - tile * POINTS;
  MAY_SKIP_UNLESS (position < POINTS) {
    if (position < POINTS && thread_index() == 0) {
      Weight own[2];
      Wide wide;
      Narrow narrow;
      find_weights(own, weights, tile, position, words);
      weight_digits(&wide, &narrow, own, decrement.even, decrement.odd);
      const int slot = swizzled(position);
      wide_tile[slot] =
          as_point(subtract(as_value(wide_tile[slot], REDUCED), as_value(wide, REDUCED)), REDUCED);
      if (HAS_NARROW) narrow_tile[slot] = subtract(narrow_tile[slot], narrow);
    }
    synchronize_group();
  }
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
FUNCTION PAIR_OF(long)
    unweight_and_carry(SHARED const Wide* wide_tile, SHARED const Narrow* narrow_tile, const Weight* own,
                       uint position, Words words, long* carry, float* worst) {
  const Wide sums = wide_tile[swizzled(position)];
  const Narrow residues = HAS_NARROW ? narrow_tile[swizzled(position)] : make_element(0, 0);
  long parts[2];
  UNROLLED_FOR (int side = 0; side < 2; ++side) {
    const WidePart sum = unweighted(side == 0 ? sums.x : sums.y, own[side].wide);
    const uint residue = rotated(side == 0 ? residues.x : residues.y, 31 - (int)own[side].narrow);
    if (HAS_NARROW) {
      const WidePart quotient = crt_quotient(sum, residue);
      *worst = fmax(*worst, round_off(quotient));
      parts[side] = split_sum(nearest_integer(quotient), residue + *carry, is_long(own[side].fraction, words),
                              words, carry);
    } else {
      parts[side] =
          split_sum(0, nearest_integer(sum) + *carry, is_long(own[side].fraction, words), words, carry);
    }
  }
  PAIR_OF(long) pair;
  pair.x = parts[0];
  pair.y = parts[1];
  return pair;
}

// From a half on, a sum is rounded to the wrong integer.
#define MOST_ROUND_OFF 0.4F

FUNCTION void report_round_off(GLOBAL uint* alarm, float worst) {
  if (worst > MOST_ROUND_OFF) atomic_or(alarm, 1);
}

FUNCTION void weight_words(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile, const Weight* own,
                           uint position, PAIR_OF(long) pair, Words words) {
  Wide wide;
  Narrow narrow;
  weight_digits(&wide, &narrow, own, pair.x - half_range(is_long(own[0].fraction, words), words),
                pair.y - half_range(is_long(own[1].fraction, words), words));
  wide_tile[swizzled(position)] = wide;
  if (HAS_NARROW) narrow_tile[swizzled(position)] = narrow;
}
