// A TWISTED transform takes one tile of twice its length, whose halves ride as the pair. They need no
// overlap, so the tile has more outputs than two of half the length. Such a tile is located as an UNPAIRED
// one.
// Takes: TRANSFORM_Y, TWISTED.

// cos(2 pi k / 128)
TABLE Part fine_quadrant[33] = {1.0,
                                0.998795456205172393,
                                0.995184726672196886,
                                0.989176509964780973,
                                0.980785280403230449,
                                0.970031253194543993,
                                0.956940335732208865,
                                0.941544065183020778,
                                0.923879532511286756,
                                0.903989293123443332,
                                0.881921264348355030,
                                0.857728610000272070,
                                0.831469612302545237,
                                0.803207531480644910,
                                0.773010453362736961,
                                0.740951125354959091,
                                0.707106781186547524,
                                0.671558954847018401,
                                0.634393284163645498,
                                0.595699304492433343,
                                0.555570233019602225,
                                0.514102744193221727,
                                0.471396736825997649,
                                0.427555093430282094,
                                0.382683432365089772,
                                0.336889853392220051,
                                0.290284677254462368,
                                0.242980179903263890,
                                0.195090322016128268,
                                0.146730474455361752,
                                0.098017140329560602,
                                0.049067674327418014,
                                0.0};

#define HALF_LENGTH (TRANSFORM_Y ? TILE_ROWS : TILE_COLUMNS)
FUNCTION int place_in_half(uint position) { return TRANSFORM_Y ? row_of(position) : column_of(position); }

// Undoes the twist of group/segments.cl, by a constant for each value and a factor for the thread. With a
// factor for each value, the compiler loads them all at once, and spills.
FUNCTION void untwist_halves(Element* values, Roots roots) {
  if (!TWISTED) return;
  const Element own = roots[FIRST_TWIDDLE + place_in_half(thread_position(0))];
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const int power = place_in_half(value_position(0, i)) * 32 / HALF_LENGTH;
    const Element turn = make_element(fine_quadrant[power], fine_quadrant[32 - power]);
    if (power > 0) values[i] = mul(values[i], conjugate(turn));
    if (HALF_LENGTH > VALUES) values[i] = mul(values[i], conjugate(own));
  }
}

FUNCTION Shift shift_of_halves() {
  Shift shift = no_shift();
  shift.second_y = TWISTED && TRANSFORM_Y ? TILE_ROWS : 0;
  shift.second_x = TWISTED && !TRANSFORM_Y ? TILE_COLUMNS : 0;
  return shift;
}

// Both halves have the tile's corner, and stores tell them apart by that shift.
FUNCTION TilePair halves_to_store(TilePair pair) {
  if (TWISTED) pair.second = pair.first;
  return pair;
}

FUNCTION TilePair halves_to_load(TilePair pair) {
  pair = halves_to_store(pair);
  pair.second.y += shift_of_halves().second_y;
  pair.second.x += shift_of_halves().second_x;
  return pair;
}
